package io.tieredstore.stream;

import io.tieredstore.model.Attribute;
import io.tieredstore.model.JsonValues;
import io.tieredstore.model.Keys;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.util.ClassUtils;

/** Turns a caller's objects and arguments into what the stores take, refusing what they could not keep, and back. */
final class MessageMapper<T> {
    static final int MAX_BYTES = 1 << 20;
    // A clock that has gone wild would otherwise make tables for thousands of months.
    private static final Duration MAX_AHEAD = Duration.ofDays(366);
    private static final Instant END_OF_TIME = Instant.parse("9999-01-01T00:00:00Z");

    private final StreamEntity<T> entity;
    private final MessageFormat format;
    private final int[] storedPositions;
    private final boolean[] isJson;

    MessageMapper(StreamEntity<T> entity, MessageFormat format) {
        this.entity = entity;
        this.format = format;
        this.storedPositions = entity.model().attributes().stream()
                .mapToInt(attribute -> MessageFormat.positionOf(
                        format.columns(), attribute.column().name()))
                .toArray();
        this.isJson = new boolean[storedPositions.length];
        entity.model().attributes().forEach(attribute -> isJson[attribute.position()] = attribute.isJson());
    }

    /** {@code position} is the message's in its call, for the refusal. */
    Message toMessage(@Nullable T given, long position) {
        if (given == null) {
            throw new InvalidMessageException(position, "It is null.");
        }
        @Nullable Object[] values;
        try {
            values = entity.model().toRow(given);
        } catch (DataIntegrityViolationException e) {
            throw new InvalidMessageException(position, Objects.toString(e.getMessage()));
        }
        var row = new Object[format.columns().size()];
        for (int i = 0; i < values.length; i++) {
            row[storedPositions[i]] = values[i];
        }
        checkDevice(row[Message.DEVICE], position);
        checkTime((LocalDateTime) row[Message.TIME], position);
        var message = new Message(row, format.payload(row));
        if (message.payload().length > MAX_BYTES) {
            throw new InvalidMessageException(
                    position,
                    "It has " + message.payload().length + " bytes, and the limit is " + MAX_BYTES + ". Split it.");
        }
        String type = format.typeOf(message);
        if (type != null && !Keys.isStorable(type)) {
            throw new InvalidMessageException(
                    position, "Its type has more than " + Keys.MAX_LENGTH + " characters. Shorten it.");
        }
        row[Message.DIGEST] = MessageFormat.digest(identityOf(given, message));
        return message;
    }

    // A resend may come from a release that lacks a primitive field, or from a JVM whose maps have another order.
    private byte[] identityOf(T given, Message message) {
        @Nullable Object[] row = null;
        for (Attribute attribute : entity.model().attributes()) {
            int position = storedPositions[attribute.position()];
            Object value = message.row()[position];
            boolean unset =
                    attribute.javaType().isPrimitive() && (Objects.equals(value, 0L) || Objects.equals(value, 0.0));
            if (unset || (value != null && isJson[attribute.position()])) {
                row = row == null ? message.row().clone() : row;
                row[position] =
                        unset ? null : JsonValues.identityOf(entity.model().get(given, attribute));
            }
        }
        return row == null ? message.payload() : format.payload(row);
    }

    private void checkDevice(@Nullable Object device, long position) {
        if (device == null || device.equals("")) {
            throw new InvalidMessageException(
                    position, "It has no device. Set " + entity.device().label() + ".");
        }
        if (!Keys.isStorable(device)) {
            throw new InvalidMessageException(
                    position, "Its device has more than " + Keys.MAX_LENGTH + " characters. Shorten it.");
        }
    }

    private void checkTime(@Nullable LocalDateTime stored, long position) {
        if (stored == null) {
            throw new InvalidMessageException(
                    position, "It has no time. Set " + entity.time().label() + ".");
        }
        Instant time = stored.toInstant(ZoneOffset.UTC);
        if (time.isBefore(earliest())) {
            throw new InvalidMessageException(
                    position,
                    "Its time, " + time + ", is before "
                            + (entity.retention() == null ? "1970" : "the stream's retention")
                            + ". Check the device's clock.");
        }
        if (time.toEpochMilli() - System.currentTimeMillis() > MAX_AHEAD.toMillis()) {
            throw new InvalidMessageException(
                    position,
                    "Its time, " + time + ", is more than " + MAX_AHEAD.toDays()
                            + " days ahead. Check the device's clock and the unit.");
        }
    }

    private Instant earliest() {
        Duration retention = entity.retention();
        return retention == null ? Instant.EPOCH : Instant.now().minus(retention);
    }

    T toEntity(@Nullable Object[] row) {
        var values = new Object[storedPositions.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = row[storedPositions[i]];
        }
        return entity.model().fromRow(values);
    }

    /** Empty if no message could match. */
    Optional<Selection> select(
            Object device, @Nullable Object type, Instant from, Instant to, boolean newestFirst, long limit) {
        if (from.isAfter(to)) {
            throw new InvalidDataAccessApiUsageException(
                    "The range starts at " + from + ", after its end at " + to + ". Swap them.");
        }
        Object key = storedArgument(entity.device(), device instanceof Integer number ? Long.valueOf(number) : device);
        String typeName = type == null ? null : (String) storedArgument(typeField(), type);
        LocalDateTime start = stored(from);
        LocalDateTime end = stored(to);
        boolean possible =
                start.isBefore(end) && Keys.isStorable(key) && (typeName == null || Keys.isStorable(typeName));
        return possible ? Optional.of(new Selection(key, typeName, start, end, newestFirst, limit)) : Optional.empty();
    }

    private Attribute typeField() {
        Attribute type = entity.type();
        if (type == null) {
            throw new InvalidDataAccessApiUsageException(entity.model().type().getSimpleName()
                    + " has no message type to select by. Name its field in @DeviceStream(type = ...).");
        }
        return type;
    }

    private static Object storedArgument(Attribute attribute, Object value) {
        if (!ClassUtils.isAssignableValue(attribute.javaType(), value)) {
            throw new InvalidDataAccessApiUsageException(
                    attribute.label() + " is a " + attribute.javaType().getSimpleName() + ", and the argument is a "
                            + value.getClass().getSimpleName() + ". Convert it.");
        }
        return value instanceof Enum<?> constant ? constant.name() : value;
    }

    // Both ends are cut as messages' times are, so that adjoining ranges share no message and miss none.
    private LocalDateTime stored(Instant bound) {
        Instant earliest = earliest();
        Instant within = bound.isBefore(earliest) ? earliest : bound.isAfter(END_OF_TIME) ? END_OF_TIME : bound;
        return LocalDateTime.ofInstant(within.truncatedTo(ChronoUnit.MICROS), ZoneOffset.UTC);
    }
}
