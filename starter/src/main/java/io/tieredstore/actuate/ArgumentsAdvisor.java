package io.tieredstore.actuate;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.InvocationContext;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;

/** Hands the endpoint all arguments of a request. Actuator itself would drop the unknown ones without a word. */
public final class ArgumentsAdvisor implements OperationInvokerAdvisor {

    private static final String SELECTOR = "path";

    @Override
    public OperationInvoker apply(
            EndpointId endpoint, OperationType type, OperationParameters parameters, OperationInvoker invoker) {
        if (!endpoint.equals(TieredEndpoint.ID) || !parameters.hasParameters()) {
            return invoker;
        }
        return context -> {
            var given = new HashMap<>(context.getArguments());
            // Actuator lets the body override the URL, which security rules go by. Such a body has an unknown argument.
            Object path = Objects.requireNonNullElseGet(
                    ServletExchange.pathVariable(SELECTOR), () -> String.valueOf(given.get(SELECTOR)));
            given.remove(SELECTOR, path);
            SecurityContext security = requireNonNull(context.resolveArgument(SecurityContext.class));
            return invoker.invoke(new InvocationContext(
                    security, Map.of(SELECTOR, path, "arguments", new Arguments(given, security))));
        };
    }
}
