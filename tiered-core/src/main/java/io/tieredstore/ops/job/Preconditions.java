package io.tieredstore.ops.job;

import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Derivation;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.ScratchNames;
import io.tieredstore.catalog.TableDdl;
import io.tieredstore.index.Reconciler;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlErrors;
import io.tieredstore.sql.Table;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;

/** What must hold before tables are taken out of service. Each check changes nothing, and refuses with the remedy. */
public final class Preconditions {

    private static final int DATABASE_DENIED = 1044;
    private static final int IDS_SHOWN = 5;

    private Preconditions() {}

    /** The accounts may rename these tables, and nothing is tied to them that would follow them out of service. */
    public static void checkReplaceable(Collection<Table> tables) {
        checkReplaceable(tables, false);
    }

    /** As above, but the unique keys of {@code adopted} tables are the caller's to check. */
    public static void checkReplaceable(Collection<Table> tables, boolean adopted) {
        tables.stream()
                .collect(groupingBy(Table::database, Collectors.mapping(Table::name, Collectors.toSet())))
                .forEach((database, names) -> {
                    checkRights(database);
                    checkTies(database, names, adopted);
                });
    }

    public static void checkRights(Database database) {
        try {
            TableDdl.checkRights(database);
        } catch (TieredConfigurationException e) {
            throw Targets.refusal(e.problem(), e.remedy());
        }
    }

    public static void checkMayLock(Database database) {
        try {
            database.withPrivateSession(
                    session -> session.execute(Sql.of("LOCK TABLES " + ScratchNames.NONE + " READ")));
        } catch (DataAccessException e) {
            if (SqlErrors.is(e, DATABASE_DENIED)) {
                throw Targets.refusal(
                        "The account of database '" + database.name() + "' may not lock tables.",
                        "GRANT LOCK TABLES ON " + Sql.quote(database.location().schema()) + ".* to it.");
            }
            if (!SqlErrors.is(e, SqlErrors.NO_SUCH_TABLE)) {
                throw e;
            }
        }
    }

    private static void checkTies(Database database, Set<String> tables, boolean adopted) {
        var ties = new TreeMap<String, List<String>>();
        Stream.of(
                        "SELECT event_object_table, 'a trigger', trigger_name FROM information_schema.triggers WHERE event_object_schema = DATABASE()",
                        "SELECT table_name, CONCAT('a ', LOWER(constraint_type), ' constraint'), constraint_name FROM information_schema.table_constraints"
                                + " WHERE table_schema = DATABASE() AND constraint_type <> 'PRIMARY KEY'"
                                + (adopted ? " AND constraint_type <> 'UNIQUE'" : ""),
                        "SELECT referenced_table_name, CONCAT('a foreign key to it from ', table_name), constraint_name"
                                + " FROM information_schema.referential_constraints WHERE unique_constraint_schema = DATABASE()")
                .flatMap(select -> database
                        .work()
                        .query(
                                Sql.of(select),
                                row -> Map.entry(row.getString(1), row.getString(2) + " (" + row.getString(3) + ")"))
                        .stream())
                .filter(tie -> tables.contains(tie.getKey()))
                .forEach(tie -> ties.computeIfAbsent(tie.getKey(), table -> new ArrayList<>())
                        .add(tie.getValue()));
        if (!ties.isEmpty()) {
            throw Targets.refusal(
                    ties.firstKey() + " has "
                            + String.join(" and ", ties.firstEntry().getValue())
                            + ", which would leave service with it.",
                    adopted ? "Drop that, and do its work in the code." : "Remove that for the time of the job.");
        }
    }

    /**
     * No row in service has taken a unique value of the rows that are to come back.
     *
     * @param leaving the tables in service that those replace
     */
    public static void checkUniqueValues(
            Catalog catalog, String entity, List<Table> coming, Set<Table> leaving, Run run) {
        FamilyTables content = catalog.tables(entity);
        for (FamilyRecord index : catalog.refresh().withIndexes(entity)) {
            Derivation derivation = index.derivation();
            if (derivation == null
                    || !derivation.unique()
                    || !derivation.content().equals(entity)) {
                continue;
            }
            var claims = new Reconciler(catalog, index.family(), derivation);
            var values = new FamilyRows(catalog, entity, index.family().columns());
            Set<Table> lacking =
                    TableDdl.additions(coming, index.family().columns()).keySet();
            coming.stream()
                    .filter(table -> !lacking.contains(table))
                    .forEach(table -> values.pages(table, table.database()::work)
                            .forEach(page -> {
                                run.pause(Duration.ZERO);
                                List<Object> rivals = content.locate(claims.rivalsOf(page)).values().stream()
                                        .flatMap(share -> share.entrySet().stream())
                                        .filter(inTable -> !leaving.contains(inTable.getKey()))
                                        .flatMap(inTable -> inTable.getValue().stream())
                                        .limit(IDS_SHOWN)
                                        .toList();
                                if (!rivals.isEmpty()) {
                                    throw Targets.refusal(
                                            "The rows " + rivals + " have taken values of '" + index.name()
                                                    + "' that restored rows have too.",
                                            "Change or delete them, then start again.");
                                }
                            }));
        }
    }
}
