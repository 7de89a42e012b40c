package io.tieredstore.repository.internal;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.tieredstore.support.Tier;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** Makes an observation of each call. It says what was called and which tier answered, and never with what values. */
final class ObservedRepository implements InvocationHandler {
    private static final Pattern WRITE = Pattern.compile(
            "(save|insert|delete|remove|evict|add|append|increment|set|newIdAt|moveToHBase)(\\p{Lu}.*)?");
    private static final String NONE = "none";

    private final Object repository;
    private final InvocationHandler next;
    private final String entity;
    private final Supplier<ObservationRegistry> registry;
    private final Map<Method, Call> calls = new HashMap<>();

    /** A lazy stream is read after its call has ended, so it has no tier. */
    private record Call(String spanName, boolean hasTier) {}

    private ObservedRepository(
            Object repository, Class<?> repositoryInterface, String entity, Supplier<ObservationRegistry> registry) {
        this.repository = repository;
        this.next = Proxy.getInvocationHandler(repository);
        this.entity = entity;
        this.registry = registry;
        for (Method method : repositoryInterface.getMethods()) {
            calls.put(
                    method,
                    new Call(
                            repositoryInterface.getSimpleName() + "." + method.getName(),
                            !WRITE.matcher(method.getName()).matches()
                                    && !BaseStream.class.isAssignableFrom(method.getReturnType())));
        }
    }

    static <R> R around(
            R repository, Class<R> repositoryInterface, String entity, Supplier<ObservationRegistry> registry) {
        return Shortcut.standIn(
                repository,
                repositoryInterface,
                new ObservedRepository(repository, repositoryInterface, entity, registry));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        Call call = calls.get(method);
        if (call == null) {
            return ReflectionUtils.isEqualsMethod(method)
                    ? (Object) (proxy == arguments[0])
                    : next.invoke(repository, method, arguments);
        }
        Observation observation = Observation.createNotStarted("tiered.repository", registry.get())
                .contextualName(call.spanName())
                .lowCardinalityKeyValue("entity", entity)
                .lowCardinalityKeyValue("method", method.getName())
                .lowCardinalityKeyValue("tier", NONE)
                .lowCardinalityKeyValue("exception", NONE)
                .start();
        try (Observation.Scope scope = observation.openScope();
                var watch = new Tier.Watch()) {
            Object result = next.invoke(repository, method, arguments);
            if (call.hasTier()) {
                observation.lowCardinalityKeyValue(
                        "tier", watch.slowest().name().toLowerCase(Locale.ROOT));
            }
            return result;
        } catch (Throwable failure) {
            observation
                    .lowCardinalityKeyValue("exception", failure.getClass().getSimpleName())
                    .error(new RepositoryFailure(failure));
            throw failure;
        } finally {
            observation.stop();
        }
    }

    /** Goes to the tracer in place of the real failure, whose message may quote a key or a value. */
    private static final class RepositoryFailure extends RuntimeException {
        RepositoryFailure(Throwable failure) {
            super(failure.getClass().getName());
            setStackTrace(failure.getStackTrace());
        }
    }
}
