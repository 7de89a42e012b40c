package io.tieredstore.sql;

import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.util.Assert;

/**
 * One host of a database, which may lead to another server tomorrow.
 *
 * @param url names this host alone
 * @param replica whether it is listed under the replicas, rather than in the database's URL
 */
record Address(DatabaseSettings settings, String url, boolean replica) {

    private static final Pattern HOSTS = Pattern.compile("(jdbc:mysql://)([^/?]*)(.*)", Pattern.DOTALL);
    private static final Pattern COMMA_OUTSIDE_PARENTHESES = Pattern.compile(",(?![^(]*\\))");

    /** The hosts of the URL, and then the replicas. */
    static List<Address> allOf(DatabaseSettings settings) {
        return Stream.concat(
                        split(settings, settings.url(), false),
                        settings.replicas().stream().flatMap(url -> split(settings, url, true)))
                .toList();
    }

    private static Stream<Address> split(DatabaseSettings settings, String url, boolean replica) {
        Matcher parts = HOSTS.matcher(url);
        Assert.state(parts.matches(), "The settings have checked the URL");
        return COMMA_OUTSIDE_PARENTHESES
                .splitAsStream(parts.group(2))
                .map(host -> new Address(settings, parts.group(1) + host.strip() + parts.group(3), replica));
    }

    HostInfo host() {
        return ConnectionUrl.getConnectionUrlInstance(url, null).getMainHost();
    }

    /** The URL's value of a timeout, if it has one. */
    Duration timeout(String name, Duration otherwise) {
        String millis = host().getHostProperties().getOrDefault(name, "");
        return millis.matches("[1-9]\\d{0,8}") ? Duration.ofMillis(Long.parseLong(millis)) : otherwise;
    }

    /** {@code patience} is for each step of connecting, and then for each answer. */
    Connection connect(Duration patience) throws SQLException {
        var properties = new Properties();
        if (settings.username() != null) {
            properties.put("user", settings.username());
        }
        if (settings.password() != null) {
            properties.put("password", settings.password());
        }
        properties.put("allowMultiQueries", "true");
        properties.put("characterEncoding", "UTF-8");
        properties.put("useAffectedRows", "false");
        properties.put("useLocalSessionState", "true");
        // The server allows 16,382 prepared statements in all, which thousands of tables exceed.
        properties.put("useServerPrepStmts", "false");
        properties.put("useCursorFetch", "false");
        // No statement has JDBC escapes, so the driver need not look for them.
        properties.put("processEscapeCodesForPrepStmts", "false");
        properties.put("enableEscapeProcessing", "false");
        properties.put("dontCheckOnDuplicateKeyUpdateInSQL", "true");
        properties.put("maintainTimeStats", "false");
        // It would bring a connection to another server unchecked.
        properties.put("autoReconnect", "false");
        properties.put("connectTimeout", Long.toString(patience.toMillis()));
        properties.put("socketTimeout", Long.toString(patience.toMillis()));
        return new NonRegisteringDriver().connect(url, properties);
    }

    // The URL may hold a password.
    @Override
    public String toString() {
        return host().getHostPortPair();
    }
}
