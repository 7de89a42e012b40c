package io.tieredstore.index;

import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.Gate;
import io.tieredstore.model.Adoption;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.Keys;
import io.tieredstore.sql.AdoptedSql;
import io.tieredstore.sql.JoinedTransaction;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlErrors;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.sql.Table;
import io.tieredstore.sql.Transactions;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/**
 * Answers an index's queries from an adopted table, through that table's own key. Other code writes there too, and the
 * columns have collations of their own, so MySQL alone decides what matches.
 */
public final class AdoptedIndex {

    private final IndexModel model;
    private final FamilyRows rows;
    private final Adoption adoption;
    private final Table table;
    private final Transactions transactions;
    private final Gate gate;

    /** {@code rows} has all of the entity's columns. */
    public AdoptedIndex(IndexModel model, FamilyRows rows, Table table, Transactions transactions, Gate gate) {
        this.model = model;
        this.rows = rows;
        this.adoption = requireNonNull(rows.tables().stored().adoption());
        this.table = table;
        this.transactions = transactions;
        this.gate = gate;
    }

    /** The query's first rows, whole. */
    public List<@Nullable Object[]> first(IndexQuery query, int limit) {
        String order = " ORDER BY " + column(IndexModel.ID) + (query.descending() ? " DESC" : "") + " LIMIT " + limit;
        return ask(
                query,
                where -> reader().query(
                                rows.sql()
                                        .selectFrom(table)
                                        .append(" WHERE ")
                                        .append(where)
                                        .append(order),
                                rows.sql().reader()));
    }

    public long count(IndexQuery query) {
        return ask(
                        query,
                        where -> reader().query(
                                        Sql.of("SELECT COUNT(*) FROM " + table.quoted() + " WHERE ")
                                                .append(where),
                                        row -> row.getLong(1)))
                .get(0);
    }

    /** The condition that a row matches the query. */
    public Sql condition(IndexQuery query) {
        return condition(holdable(query.owners()), query);
    }

    private <R> List<R> ask(IndexQuery query, Function<Sql, List<R>> where) {
        try {
            return where.apply(condition(
                    query.owners().stream().filter(AdoptedIndex::isWellFormed).toList(), query));
        } catch (DataAccessException e) {
            if (!SqlErrors.isForeignText(e)) {
                throw e;
            }
            return where.apply(condition(query));
        }
    }

    private List<Object> holdable(Set<Object> owners) {
        return AdoptedSql.forValues(
                owners.stream().filter(AdoptedIndex::isWellFormed).toList(), some -> {
                    table.database()
                            .work()
                            .query(
                                    Sql.of("SELECT 1 FROM " + table.quoted() + " WHERE " + column(IndexModel.OWNER)
                                                    + " IN ")
                                            .tuple(some)
                                            .append(" LIMIT 0"),
                                    row -> true);
                    return some;
                });
    }

    private static boolean isWellFormed(Object owner) {
        return !(owner instanceof String text) || Keys.isWellFormed(text);
    }

    private Sql condition(List<Object> owners, IndexQuery query) {
        Sql sql = Sql.of("TRUE");
        new Condition(IndexModel.OWNER, Condition.Operator.IN, owners).appendTo(sql, column(IndexModel.OWNER));
        query.conditions().forEach(condition -> condition.appendTo(sql, column(condition.position())));
        return sql;
    }

    // The owner and the id as they are, or MySQL could not use the key.
    private String column(int position) {
        ColumnDefinition column = model.attributes().get(position).column();
        return position <= IndexModel.ID ? Sql.quote(column.name()) : AdoptedSql.read(adoption, column);
    }

    private SqlRunner reader() {
        gate.admitRead();
        JoinedTransaction joined = transactions.forReading();
        return joined == null
                ? table.database().work()
                : rows.tables().readerIn(joined).apply(table.database());
    }
}
