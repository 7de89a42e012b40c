package io.tieredstore.actuate;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.job.Targets;
import java.lang.reflect.RecordComponent;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Makes any kind of {@link Task} from arguments that are named as its fields, and tells the console what those are. */
final class Tasks {

    record Parameter(String name, boolean required) {}

    static final String PACE = "rowsPerSecond";

    private static final String KIND = "kind";
    private static final Map<String, Class<?>> KINDS = new LinkedHashMap<>();

    static {
        Stream.of(Task.class.getAnnotation(JsonSubTypes.class).value())
                .forEach(kind -> KINDS.put(kind.name(), kind.value()));
    }

    private Tasks() {}

    static Map<String, List<Parameter>> describe() {
        var kinds = new LinkedHashMap<String, List<Parameter>>();
        KINDS.forEach((kind, type) -> kinds.put(
                kind,
                Stream.of(type.getRecordComponents())
                        .map(field -> new Parameter(field.getName(), isRequired(field)))
                        .toList()));
        return kinds;
    }

    static Task read(Arguments arguments) {
        Class<?> type = KINDS.get(arguments.optional(KIND).orElse(""));
        if (type == null) {
            throw Targets.refusal("The argument kind names no kind of job.", "Give one of " + KINDS.keySet() + ".");
        }
        List<RecordComponent> fields = List.of(type.getRecordComponents());
        arguments.allowOnly(Stream.concat(fields.stream().map(RecordComponent::getName), Stream.of(KIND, PACE))
                .toList());
        return (Task) BeanUtils.instantiateClass(
                BeanUtils.getResolvableConstructor(type),
                fields.stream().map(field -> valueOf(field, arguments)).toArray());
    }

    private static boolean isRequired(RecordComponent field) {
        return !field.getAnnotatedType().isAnnotationPresent(Nullable.class);
    }

    private static @Nullable Object valueOf(RecordComponent field, Arguments arguments) {
        String name = field.getName();
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(field.getType());
        if (!isRequired(field) && !arguments.has(name)) {
            return null;
        } else if (type == Integer.class) {
            return arguments.number(name);
        } else if (type == Long.class) {
            return arguments.longNumber(name);
        } else if (type == List.class) {
            return List.of(StringUtils.tokenizeToStringArray(arguments.text(name), ","));
        }
        return arguments.text(name);
    }
}
