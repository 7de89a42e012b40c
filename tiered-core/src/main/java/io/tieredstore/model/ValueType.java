package io.tieredstore.model;

import java.util.function.UnaryOperator;

/**
 * How one Java type is stored.
 *
 * @param immutable whether one value can be handed to several callers
 * @param toStored throws {@link IllegalArgumentException} with the cause and remedy if the column cannot hold the value
 */
record ValueType(
        String sqlType,
        Storage storage,
        boolean immutable,
        UnaryOperator<Object> toStored,
        UnaryOperator<Object> toJava) {}
