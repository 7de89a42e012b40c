package io.tieredstore.repository.internal;

import static java.util.Objects.requireNonNull;

import io.tieredstore.id.IdLayout;
import io.tieredstore.index.Condition;
import io.tieredstore.index.Condition.Operator;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.Keys;
import io.tieredstore.model.Storage;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.repository.query.parser.Part;
import org.springframework.util.ClassUtils;

/** One predicate of a query method's name, such as {@code VisibilityIn}, bound to its column and its parameters. */
final class QueryFilter {

    static final int MAX_SET_SIZE = 20_000;

    private static final Map<Part.Type, List<Operator>> OPERATORS = Map.ofEntries(
            Map.entry(Part.Type.SIMPLE_PROPERTY, List.of(Operator.IN)),
            Map.entry(Part.Type.IN, List.of(Operator.IN)),
            Map.entry(Part.Type.TRUE, List.of(Operator.NOT_IN)),
            Map.entry(Part.Type.FALSE, List.of(Operator.IN)),
            Map.entry(Part.Type.NEGATING_SIMPLE_PROPERTY, List.of(Operator.NOT_IN)),
            Map.entry(Part.Type.NOT_IN, List.of(Operator.NOT_IN)),
            Map.entry(Part.Type.IS_NULL, List.of(Operator.IS_NULL)),
            Map.entry(Part.Type.IS_NOT_NULL, List.of(Operator.NOT_NULL)),
            Map.entry(Part.Type.LESS_THAN, List.of(Operator.LESS)),
            Map.entry(Part.Type.BEFORE, List.of(Operator.LESS)),
            Map.entry(Part.Type.LESS_THAN_EQUAL, List.of(Operator.AT_MOST)),
            Map.entry(Part.Type.GREATER_THAN, List.of(Operator.GREATER)),
            Map.entry(Part.Type.AFTER, List.of(Operator.GREATER)),
            Map.entry(Part.Type.GREATER_THAN_EQUAL, List.of(Operator.AT_LEAST)),
            Map.entry(Part.Type.BETWEEN, List.of(Operator.AT_LEAST, Operator.AT_MOST)));

    private static final Set<Class<?>> INTEGERS = Set.of(Long.class, Integer.class, Short.class, Byte.class);

    private final Part.Type type;
    private final List<Operator> operators;
    private final Attribute attribute;
    private final List<Integer> parameters = new ArrayList<>();
    private final @Nullable IdLayout timeLayout;

    /**
     * @param unused the positions of the parameters that no filter has taken yet
     * @param timeLayout how to read a time from this attribute, if it is an id
     */
    QueryFilter(Part part, Attribute attribute, Method method, Deque<Integer> unused, @Nullable IdLayout timeLayout) {
        this.type = part.getType();
        this.operators = OPERATORS.getOrDefault(type, List.of());
        this.attribute = attribute;
        this.timeLayout = timeLayout;
        if (operators.isEmpty()
                || part.shouldIgnoreCase() != Part.IgnoreCaseType.NEVER
                || part.getProperty().hasNext()) {
            throw QueryMethods.refuse(
                    method,
                    "has a predicate on " + attribute.name() + " that an index cannot answer.",
                    "Use equality, Not, In, NotIn, IsNull, IsNotNull, True, False or a range, on a whole field and with exact case.");
        }
        if (isRange()
                && attribute.column().storage() == Storage.TEXT
                && (attribute.isConverted() || attribute.javaType() != String.class)) {
            throw QueryMethods.refuse(
                    method,
                    "has a range on " + attribute.name() + ", which is stored as text in another order than Java's.",
                    "Use In for an enum, and an Instant or a number for times.");
        }
        for (int i = 0; i < part.getNumberOfArguments(); i++) {
            Integer position = unused.poll();
            if (position == null || !accepts(ResolvableType.forMethodParameter(method, position))) {
                throw QueryMethods.refuse(
                        method,
                        "has no fitting parameter for " + attribute.name() + ".",
                        "Declare " + (isSet() ? "a Collection of " : "a ")
                                + attribute.javaType().getSimpleName() + ", in the order of the method's name.");
            }
            parameters.add(position);
        }
    }

    private boolean accepts(ResolvableType declared) {
        if (isSet() && !Collection.class.isAssignableFrom(declared.toClass())) {
            return false;
        }
        Class<?> given = ClassUtils.resolvePrimitiveIfNecessary(
                (isSet() ? declared.asCollection().getGeneric(0) : declared).toClass());
        Class<?> field = ClassUtils.resolvePrimitiveIfNecessary(attribute.javaType());
        return field.isAssignableFrom(given)
                || (!attribute.isConverted() && INTEGERS.contains(field) && INTEGERS.contains(given))
                || (given == Instant.class && timeLayout != null && isRange());
    }

    private boolean isSet() {
        return type == Part.Type.IN || type == Part.Type.NOT_IN;
    }

    private boolean isRange() {
        return !Set.of(Operator.IN, Operator.NOT_IN, Operator.IS_NULL, Operator.NOT_NULL)
                .contains(operators.get(0));
    }

    Attribute attribute() {
        return attribute;
    }

    /** Whether this names the values that an owner may have. */
    boolean selectsOwners() {
        return type == Part.Type.SIMPLE_PROPERTY || type == Part.Type.IN;
    }

    boolean selectsOneOwner() {
        return type == Part.Type.SIMPLE_PROPERTY;
    }

    /** The stored values of an equality or set predicate. */
    Set<Object> values(Object[] arguments) {
        if (parameters.isEmpty()) {
            return type == Part.Type.TRUE || type == Part.Type.FALSE
                    ? Set.of(attribute.isConverted() ? stored(false) : 0L)
                    : Set.of();
        }
        Object argument = required(arguments[parameters.get(0)]);
        if (!isSet()) {
            return Set.of(stored(argument));
        }
        Collection<?> given = (Collection<?>) argument;
        if (given.size() > MAX_SET_SIZE) {
            throw new InvalidDataAccessApiUsageException(given.size() + " values were given for " + attribute.label()
                    + ", and a query takes at most " + MAX_SET_SIZE + ". Split them over several queries.");
        }
        var values = new HashSet<Object>(given.size() * 2);
        given.forEach(value -> values.add(stored(required(value))));
        return values;
    }

    void addConditions(int position, Object[] arguments, List<Condition> into) {
        if (isRange()) {
            for (int i = 0; i < operators.size(); i++) {
                into.add(range(position, operators.get(i), required(arguments[parameters.get(i)])));
            }
        } else if (!isSet() && !parameters.isEmpty() && arguments[parameters.get(0)] == null) {
            into.add(new Condition(
                    position, type == Part.Type.SIMPLE_PROPERTY ? Operator.IS_NULL : Operator.NOT_NULL, Set.of()));
        } else {
            into.add(new Condition(position, operators.get(0), values(arguments)));
        }
    }

    // Many ids have the same millisecond, so a time becomes the first id on its later side.
    private Condition range(int position, Operator operator, Object bound) {
        if (timeLayout == null || !(bound instanceof Instant time)) {
            return plainRange(position, operator, bound);
        }
        boolean pastIt = (operator == Operator.GREATER || operator == Operator.AT_MOST) && !time.equals(Instant.MAX);
        long first = timeLayout.firstIdAt(pastIt ? time.plusNanos(1) : time);
        return Condition.of(
                position,
                operator == Operator.LESS || operator == Operator.AT_MOST ? Operator.LESS : Operator.AT_LEAST,
                first);
    }

    // A bound need not be a value that the column can hold.
    private Condition plainRange(int position, Operator operator, Object bound) {
        if (!attribute.isConverted()
                && bound instanceof BigDecimal decimal
                && decimal.scale() >= 0
                && decimal.scale() <= 30
                && decimal.precision() <= 65) {
            return Condition.of(position, operator, decimal);
        }
        try {
            return Condition.of(position, operator, stored(bound));
        } catch (DataIntegrityViolationException e) {
            if (attribute.isConverted() || !(bound instanceof Temporal time)) {
                throw new InvalidDataAccessApiUsageException("A query has an impossible bound. " + e.getMessage(), e);
            }
            boolean pastTheLast =
                    time.getLong(time instanceof Instant ? ChronoField.INSTANT_SECONDS : ChronoField.EPOCH_DAY) > 0;
            boolean upperBound = operator == Operator.LESS || operator == Operator.AT_MOST;
            return new Condition(position, pastTheLast == upperBound ? Operator.NOT_NULL : Operator.IN, Set.of());
        }
    }

    private Object stored(Object value) {
        if (attribute.isConverted()) {
            return requireNonNull(attribute.toStored(value));
        }
        if (value instanceof Long) {
            return value;
        }
        if (value instanceof Number number && attribute.column().storage() == Storage.INTEGER) {
            return number.longValue();
        }
        // A string that no row can have is no error: it equals nothing.
        return value instanceof String text && Keys.isWellFormed(text)
                ? text
                : requireNonNull(attribute.toStored(value));
    }

    private Object required(@Nullable Object argument) {
        if (argument == null) {
            throw new IllegalArgumentException("The value for " + attribute.label() + " must not be null");
        }
        return argument;
    }
}
