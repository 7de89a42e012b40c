package io.tieredstore.actuate;

import io.tieredstore.ops.TieredOperations;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.springframework.util.StringUtils;

/** The paths of one HTTP method, each with the arguments that it takes. */
final class Routes {

    /** Gives what is to be sent as JSON. */
    @FunctionalInterface
    interface Handler {
        Object answer(TieredOperations operations, Arguments arguments);
    }

    private final Map<String, Handler> handlers = new LinkedHashMap<>();

    /** {@code names} are parted by spaces. */
    Routes add(String path, String names, Handler handler) {
        List<String> allowed = List.of(StringUtils.tokenizeToStringArray(names, " "));
        return add(path, (operations, arguments) -> {
            arguments.allowOnly(allowed);
            return handler.answer(operations, arguments);
        });
    }

    /** For a handler that checks the names itself. */
    Routes add(String path, Handler handler) {
        handlers.put(path, handler);
        return this;
    }

    /** For what has no result. */
    Routes addCommand(String path, String names, BiConsumer<TieredOperations, Arguments> command) {
        return add(path, names, (operations, arguments) -> {
            command.accept(operations, arguments);
            return Map.of();
        });
    }

    Optional<Handler> find(String path) {
        return Optional.ofNullable(handlers.get(path));
    }

    List<String> paths() {
        return List.copyOf(handlers.keySet());
    }
}
