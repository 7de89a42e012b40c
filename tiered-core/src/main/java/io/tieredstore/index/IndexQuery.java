package io.tieredstore.index;

import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.model.IndexModel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** The rows of some owners that pass all conditions, in the order of their ids. */
public record IndexQuery(Set<Object> owners, List<Condition> conditions, boolean descending) {

    /** The rest of this query, beyond an id. */
    public IndexQuery after(Object id) {
        var narrowed = new ArrayList<>(conditions);
        narrowed.add(
                Condition.of(IndexModel.ID, descending ? Condition.Operator.LESS : Condition.Operator.GREATER, id));
        return new IndexQuery(owners, narrowed, descending);
    }

    public IndexQuery reversed() {
        return new IndexQuery(owners, conditions, !descending);
    }

    public boolean matches(IndexRow row) {
        return owners.contains(row.owner()) && passes(row);
    }

    boolean passes(IndexRow row) {
        for (int i = 0; i < conditions.size(); i++) {
            if (!conditions.get(i).test(row)) {
                return false;
            }
        }
        return true;
    }

    /** Those of an owner's periods, given newest first, that the conditions on the id leave, in this query's order. */
    List<Integer> periodsAmong(List<Integer> periods, FamilyTables tables) {
        var left = new ArrayList<>(periods);
        for (Condition condition : conditions) {
            if (condition.position() == IndexModel.ID) {
                switch (condition.operator()) {
                    case LESS, AT_MOST -> left.removeIf(period -> period > tables.periodOf(condition.operand()));
                    case GREATER, AT_LEAST -> left.removeIf(period -> period < tables.periodOf(condition.operand()));
                    default -> {}
                }
            }
        }
        if (!descending) {
            Collections.reverse(left);
        }
        return left;
    }
}
