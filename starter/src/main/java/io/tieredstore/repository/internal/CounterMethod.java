package io.tieredstore.repository.internal;

import static java.util.Objects.requireNonNull;

import io.tieredstore.counter.CounterField;
import io.tieredstore.counter.EntityCounters;
import io.tieredstore.entity.Store;
import io.tieredstore.model.Attribute;
import io.tieredstore.support.TieredConfigurationException;
import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.data.projection.ProjectionFactory;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.query.DefaultParameters;
import org.springframework.data.repository.query.QueryMethod;
import org.springframework.data.repository.query.RepositoryQuery;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** An {@code increment<Field>} or {@code set<Field>} method, for one key or a map of them. */
final class CounterMethod implements RepositoryQuery {

    private static final Pattern NAME = Pattern.compile("(increment|set)(\\p{Lu}.*)");

    private final EntityCounters<?> counters;
    private final CounterField field;
    private final boolean increments;
    private final boolean takesMap;
    private final boolean returnsNothing;
    private final QueryMethod queryMethod;

    static boolean isOne(Method method) {
        return NAME.matcher(method.getName()).matches();
    }

    CounterMethod(Method method, RepositoryMetadata metadata, ProjectionFactory projections, Store<?> store) {
        this.increments = method.getName().startsWith("increment");
        String name = NAME.matcher(method.getName()).replaceFirst("$2");
        EntityCounters<?> declared = store.counters();
        List<CounterField> fields = declared == null ? List.of() : declared.fields();
        this.field = fields.stream()
                .filter(counter ->
                        StringUtils.capitalize(counter.attribute().name()).equals(name))
                .findFirst()
                .orElseThrow(() -> noCounter(method, StringUtils.uncapitalize(name), store));
        this.counters = requireNonNull(declared);
        this.takesMap = method.getParameterCount() == 1 && method.getParameterTypes()[0] == Map.class;
        this.returnsNothing = method.getReturnType() == void.class;
        checkSignature(method, metadata);
        this.queryMethod = new QueryMethod(method, metadata, projections, DefaultParameters::new);
    }

    private static TieredConfigurationException noCounter(Method method, String name, Store<?> store) {
        List<String> counters =
                store.model().counters().stream().map(Attribute::name).toList();
        return QueryMethods.refuse(
                method,
                "names the field '" + name + "', which is no @Counter of "
                        + store.model().type().getSimpleName() + ".",
                "Annotate a long field of that name with @Counter"
                        + (counters.isEmpty() ? "." : ", or use one of " + counters + "."));
    }

    private void checkSignature(Method method, RepositoryMetadata metadata) {
        Class<?> owner = metadata.getRepositoryInterface();
        Class<?> key = metadata.getIdType();
        List<List<Class<?>>> parameters = IntStream.range(0, method.getParameterCount())
                .mapToObj(i -> shape(ResolvableType.forMethodParameter(method, i, owner)))
                .toList();
        List<Class<?>> value = List.of(Long.class);
        List<Class<?>> map = List.of(Map.class, key, Long.class);
        boolean takes = parameters.equals(List.of(map))
                || parameters.equals(List.of(List.of(key), value))
                || (increments && parameters.equals(List.of(List.of(key))));
        boolean returns = returnsNothing
                || (increments
                        && shape(ResolvableType.forMethodReturnType(method, owner))
                                .equals(takesMap ? map : value));
        if (!takes || !returns) {
            String forms = increments
                    ? "long NAME(KEY id), long NAME(KEY id, long delta) or Map<KEY, Long> NAME(Map<KEY, Long> deltas)"
                    : "void NAME(KEY id, long value) or void NAME(Map<KEY, Long> values)";
            throw QueryMethods.refuse(
                    method,
                    "has parameters or a result that do not fit a counter.",
                    "Declare it as " + forms.replace("KEY", key.getSimpleName()).replace("NAME", method.getName())
                            + ".");
        }
    }

    /** The class, boxed, and its type arguments. */
    private static List<Class<?>> shape(ResolvableType type) {
        return Stream.concat(Stream.of(type), Stream.of(type.getGenerics()))
                .<Class<?>>map(part -> ClassUtils.resolvePrimitiveIfNecessary(part.toClass()))
                .toList();
    }

    @Override
    public @Nullable Object execute(@Nullable Object[] arguments) {
        Object first = arguments[0];
        Assert.notNull(first, takesMap ? "The map must not be null" : "The id must not be null");
        Object result = takesMap
                ? changeAll((Map<?, ?>) first)
                : change(first, arguments.length == 1 ? Long.valueOf(1) : arguments[1]);
        return returnsNothing ? null : result;
    }

    private Object change(Object key, @Nullable Object amount) {
        Assert.notNull(amount, "The amount must not be null");
        return increments ? counters.increment(field, key, (Long) amount) : changeAll(Map.of(key, amount));
    }

    private Map<Object, Long> changeAll(Map<?, ?> given) {
        var amounts = new LinkedHashMap<Object, Long>();
        given.forEach((key, amount) -> {
            Assert.isTrue(key != null && amount != null, "No id or amount in the map may be null");
            amounts.put(key, (Long) amount);
        });
        if (increments) {
            return counters.increment(field, amounts);
        }
        counters.set(field, amounts);
        return amounts;
    }

    @Override
    public QueryMethod getQueryMethod() {
        return queryMethod;
    }
}
