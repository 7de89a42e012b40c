package io.tieredstore.counter;

import io.tieredstore.model.Attribute;
import org.springframework.dao.DataIntegrityViolationException;

/** One {@code @Counter} field, and its place in the stored records. */
public record CounterField(Attribute attribute, int slot, boolean floorAtZero) {

    Change increment(Object key, long delta) {
        return new Change(floorAtZero && delta < 0 ? Change.Kind.SUBTRACT_TO_ZERO : Change.Kind.ADD, key, slot, delta);
    }

    Change set(Object key, long value) {
        if (floorAtZero && value < 0) {
            throw new DataIntegrityViolationException(
                    attribute.label() + " has a floor of zero, and cannot be set to " + value + ".");
        }
        return new Change(Change.Kind.SET, key, slot, value);
    }
}
