package io.tieredstore.binlog;

import static java.util.stream.Collectors.joining;

import com.mysql.cj.conf.HostInfo;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.DatabaseSettings;
import io.tieredstore.sql.Server;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/** The properties that make Debezium stream one server from a position, without a snapshot or a lock. */
final class DebeziumSettings {

    private DebeziumSettings() {}

    static Properties of(
            String name, Primary primary, Server server, Capture capture, Position from, TableShapes shapes) {
        var properties = new Properties();
        properties.put("name", name);
        properties.put("topic.prefix", name);
        connection(properties, primary.first(), server.host());
        // A server drops a replica when another arrives with the same id.
        properties.put(
                "database.server.id", Long.toString(ThreadLocalRandom.current().nextLong(1L << 24, 1L << 31)));

        List<String> schemas = primary.databases().stream()
                .map(d -> Pattern.quote(d.location().schema()))
                .toList();
        properties.put("database.include.list", String.join(",", schemas));
        properties.put(
                "table.include.list",
                primary.databases().stream()
                        .map(database ->
                                Pattern.quote(database.location().schema()) + "\\.(" + capture.tables(database) + ")")
                        .collect(joining(",")));
        properties.put("offset.storage", StartPosition.class.getName());
        properties.put(StartPosition.PROPERTY, from.toString());
        properties.put("schema.history.internal", StartSchema.class.getName());
        properties.put(StartSchema.PROPERTY, shapes.toJson());
        properties.put("schema.history.internal.store.only.captured.databases.ddl", "true");
        properties.put("schema.history.internal.skip.unparseable.ddl", "true");
        properties.put("snapshot.mode", "no_data");
        properties.put("snapshot.locking.mode", "none");

        properties.put("skipped.operations", "none");
        properties.put("tombstones.on.delete", "false");
        properties.put("bigint.unsigned.handling.mode", "precise");
        properties.put("enable.time.adjuster", "false");
        properties.put("event.converting.failure.handling.mode", "fail");
        properties.put("extended.headers.enabled", "false");
        properties.put("queue.provider.type", RecordHandover.NAME);
        // Records do not wait for this. It is how soon a failure is noticed.
        properties.put("poll.interval.ms", "250");
        // A poll that dispatches spins through its last millisecond, and the handover leaves nothing to dispatch.
        properties.put("poll.dispatch.interval.ms", "3600000");
        // Shows that the engine is alive while it reads past other tables.
        properties.put("heartbeat.interval.ms", "1000");
        properties.put("record.processing.threads", "1");

        // The follower restarts the engine itself, sooner and after checking the position.
        properties.put("errors.max.retries", "0");
        properties.put("connect.keep.alive", "false");
        properties.put("connect.timeout.ms", "5000");
        properties.put("driver.socketTimeout", "5000");
        properties.put("use.nongraceful.disconnect", "true");
        // The server then reports its progress while it searches its binlog for the start.
        properties.put("connect.keep.alive.interval.ms", "1000");
        properties.put("record.processing.shutdown.timeout.ms", "100");
        return properties;
    }

    private static void connection(Properties properties, Database database, HostInfo host) {
        DatabaseSettings settings = database.settings();
        properties.put(
                "connector.class",
                database.isMariaDb()
                        ? "io.debezium.connector.mariadb.MariaDbConnector"
                        : "io.debezium.connector.mysql.MySqlConnector");
        properties.put("database.hostname", host.getHost());
        properties.put("database.port", Integer.toString(host.getPort()));
        properties.put(
                "database.user", Objects.requireNonNullElse(settings.username(), Objects.toString(host.getUser(), "")));
        properties.put(
                "database.password",
                Objects.requireNonNullElse(settings.password(), Objects.toString(host.getPassword(), "")));
        Map<String, String> url = host.getHostProperties();
        String mode = url.getOrDefault("sslMode", legacySslMode(url)).toLowerCase(Locale.ROOT);
        if (database.isMariaDb()) {
            // By default the driver sends the JVM's zone by name, which a server without zone tables refuses.
            properties.put("database.timezone", "+00:00");
            properties.put(
                    "database.ssl.mode",
                    switch (mode) {
                        case "required" -> "trust";
                        case "verify_ca" -> "verify-ca";
                        case "verify_identity" -> "verify-full";
                        default -> "disable";
                    });
        } else {
            properties.put("database.ssl.mode", mode);
            properties.put("database.connectionTimeZone", "UTC");
            properties.put("database.allowPublicKeyRetrieval", url.getOrDefault("allowPublicKeyRetrieval", "false"));
        }
        Map.of(
                        "trustCertificateKeyStore",
                        "database.ssl.truststore",
                        "clientCertificateKeyStore",
                        "database.ssl.keystore")
                .forEach((theirs, ours) -> {
                    String store = url.get(theirs + "Url");
                    if (store != null) {
                        properties.put(ours, store.replaceFirst("^file:", ""));
                        properties.put(ours + ".password", url.getOrDefault(theirs + "Password", ""));
                    }
                });
    }

    private static String legacySslMode(Map<String, String> url) {
        if ("false".equals(url.get("useSSL"))) {
            return "disabled";
        }
        if ("true".equals(url.get("verifyServerCertificate"))) {
            return "verify_ca";
        }
        return "true".equals(url.get("requireSSL")) ? "required" : "preferred";
    }
}
