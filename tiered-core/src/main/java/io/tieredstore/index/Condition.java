package io.tieredstore.index;

import io.tieredstore.model.Keys;
import io.tieredstore.sql.Sql;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/**
 * A test of one column of an index row, which Java and MySQL answer alike.
 *
 * @param operands stored values: none for the null tests, any number for the set tests, and otherwise one
 */
public record Condition(int position, Operator operator, Collection<Object> operands) {

    /** As in SQL, a null passes only {@code IS_NULL}. */
    public enum Operator {
        IN(" IN "),
        NOT_IN(" NOT IN "),
        LESS("<"),
        AT_MOST("<="),
        GREATER(">"),
        AT_LEAST(">="),
        IS_NULL(" IS NULL"),
        NOT_NULL(" IS NOT NULL");

        private final String sql;

        Operator(String sql) {
            this.sql = sql;
        }
    }

    public static Condition of(int position, Operator operator, Object operand) {
        return new Condition(position, operator, List.of(operand));
    }

    boolean test(IndexRow row) {
        Object value = row.values[position];
        if (value == null) {
            return operator == Operator.IS_NULL;
        }
        return switch (operator) {
            case IN -> operands.contains(value);
            case NOT_IN -> !operands.contains(value);
            case LESS -> compare(value) < 0;
            case AT_MOST -> compare(value) <= 0;
            case GREATER -> compare(value) > 0;
            case AT_LEAST -> compare(value) >= 0;
            case IS_NULL -> false;
            case NOT_NULL -> true;
        };
    }

    Object operand() {
        return operands.iterator().next();
    }

    @SuppressWarnings("unchecked") // Both are stored values of one column.
    private int compare(Object value) {
        return value instanceof String || value instanceof UUID
                ? Keys.compare(value, operand())
                : ((Comparable<Object>) value).compareTo(operand());
    }

    void appendTo(Sql sql, String column) {
        sql.append(" AND ");
        switch (operator) {
            case IS_NULL, NOT_NULL -> sql.append(column).append(operator.sql);
            case IN, NOT_IN -> {
                if (operands.isEmpty()) {
                    sql.append(operator == Operator.IN ? "FALSE" : column + Operator.NOT_NULL.sql);
                } else {
                    sql.append(column).append(operator.sql).tuple(operands);
                }
            }
            default -> sql.append(column).append(operator.sql).value(operand());
        }
    }
}
