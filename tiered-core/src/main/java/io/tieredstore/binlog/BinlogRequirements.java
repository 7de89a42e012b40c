package io.tieredstore.binlog;

import static java.util.stream.Collectors.joining;

import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.TieredConfigurationException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.util.StringUtils;

/** The server settings and grants without which changes would go unseen. */
public final class BinlogRequirements {

    private static final String OR_WITHOUT = " To run without the Databus, set tiered.databus.enabled=false.";

    // A server that does not have a setting does not have its trap either.
    private static final List<Map.Entry<String, String>> SETTINGS = List.of(
            Map.entry("log_bin", "ON"),
            Map.entry("binlog_format", "ROW"),
            Map.entry("binlog_row_image", "FULL"),
            Map.entry("binlog_row_value_options", ""),
            Map.entry("log_bin_compress", "OFF"));

    private BinlogRequirements() {}

    public static void checkAll(Primary primary) {
        checkSettings(primary);
        checkGrants(primary.first());
        checkFilters(primary);
    }

    public static void checkSettings(Primary primary) {
        var actual = new HashMap<String, String>();
        Sql show = Sql.of("SHOW GLOBAL VARIABLES WHERE Variable_name IN ")
                .tuple(SETTINGS.stream().map(Map.Entry::getKey).toList());
        primary.first()
                .control()
                .query(show, row -> Map.entry(row.getString(1), row.getString(2)))
                .forEach(v -> actual.put(v.getKey(), v.getValue()));
        for (var setting : SETTINGS) {
            String value = actual.getOrDefault(setting.getKey(), setting.getValue());
            if (!value.equalsIgnoreCase(setting.getValue())) {
                String fix = setting.getKey().equals("log_bin")
                        ? "Start the server with --log-bin."
                        : "Set " + setting.getKey() + "='" + setting.getValue() + "' on the server.";
                throw new TieredConfigurationException(
                        "Database '" + primary.first().name() + "' has " + setting.getKey() + "=" + value
                                + ", so its binlog would not show every change.",
                        fix + OR_WITHOUT);
            }
        }
    }

    private static void checkGrants(Database database) {
        String global = database.control().query(Sql.of("SHOW GRANTS"), row -> row.getString(1)).stream()
                .filter(grant -> grant.contains(" ON *.* "))
                .collect(joining());
        boolean mayFollow = Pattern.compile("ALL PRIVILEGES|REPLICATION (SLAVE|REPLICA)(,| ON)")
                .matcher(global)
                .find();
        boolean mayList = Pattern.compile("ALL PRIVILEGES|REPLICATION CLIENT|BINLOG MONITOR")
                .matcher(global)
                .find();
        if (!mayFollow || !mayList) {
            String account = database.control()
                    .query(Sql.of("SELECT CURRENT_USER()"), row -> row.getString(1))
                    .get(0);
            throw new TieredConfigurationException(
                    "The account of database '" + database.name() + "' may not read the binlog.",
                    "Run: GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO '"
                            + account.replaceFirst("@(?=[^@]*$)", "'@'") + "';" + OR_WITHOUT);
        }
    }

    private static void checkFilters(Primary primary) {
        List<Set<String>> filters = primary.status(row -> List.of(
                StringUtils.commaDelimitedListToSet(row.getString("Binlog_Do_DB")),
                StringUtils.commaDelimitedListToSet(row.getString("Binlog_Ignore_DB"))));
        for (Database database : primary.databases()) {
            String schema = database.location().schema();
            if (filters.get(0).isEmpty()
                    ? filters.get(1).contains(schema)
                    : !filters.get(0).contains(schema)) {
                throw new TieredConfigurationException(
                        "binlog-do-db or binlog-ignore-db keeps database '" + database.name() + "' out of the binlog.",
                        "Change the server's options so that " + schema + " is logged." + OR_WITHOUT);
            }
        }
    }
}
