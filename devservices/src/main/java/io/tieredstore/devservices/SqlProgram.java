package io.tieredstore.devservices;

import com.mysql.cj.jdbc.Driver;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** MySQL or MariaDB. */
final class SqlProgram implements Program {

    static final String USERNAME = "root";
    static final String PASSWORD = "";

    /** Options that must be the same when the data directory is made and when it is used. */
    private static final String LAYOUT_OPTION = "--(lower.case.table.names|innodb.page.size|innodb.data.file.path)=.*";

    private final @Nullable Path binary;
    private final List<String> extraArgs;

    SqlProgram(@Nullable Path binary, List<String> extraArgs) {
        this.binary = binary;
        this.extraArgs = Program.withoutPort(extraArgs, "--port(=.*)?|-P.*");
    }

    static String url(String host, int port, String database) {
        return "jdbc:mysql://" + host + ":" + port + "/" + database;
    }

    static Connection connect(int port, Duration timeout) throws SQLException {
        Properties properties = new Properties();
        properties.setProperty("user", USERNAME);
        properties.setProperty("password", PASSWORD);
        properties.setProperty("connectTimeout", Long.toString(timeout.toMillis()));
        properties.setProperty("socketTimeout", Long.toString(timeout.toMillis()));
        // DriverManager may have looked for drivers with a class loader that cannot see this one.
        return new Driver().connect(url(Loopback.HOST, port, ""), properties);
    }

    @Override
    public String name() {
        return binary == null ? "MariaDB" : "mysqld";
    }

    @Override
    public List<String> install(Sandbox sandbox, int port) throws IOException {
        Path mysqld = binary == null ? EmbeddedBinaries.mariaDb(sandbox.directory()) : Program.executable(binary);
        List<String> command = baseCommand(mysqld, sandbox.directory());
        List<String> initialize = new ArrayList<>(command);
        extraArgs.stream().filter(argument -> argument.matches(LAYOUT_OPTION)).forEach(initialize::add);
        initialize.add("--innodb-flush-log-at-trx-commit=0");

        if (binary == null || isMariaDb(mysqld, sandbox)) {
            MariaDbInstallation installation = MariaDbInstallation.of(mysqld);
            initialize.addAll(installation.options());
            initialize.add("--bootstrap");
            sandbox.run(initialize, installation.systemTables(sandbox.directory()));
            command.addAll(installation.options());
            // With TLS on, MariaDB generates a key at every start.
            command.add("--skip-ssl");
        } else {
            initialize.add("--initialize-insecure");
            sandbox.run(initialize, Redirect.PIPE);
            command.addAll(List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--loose-mysqlx=OFF"));
        }
        command.addAll(List.of(
                "--bind-address=" + Loopback.HOST,
                "--port=" + port,
                // Relative to the data directory, because a socket's path may have only about 100 characters.
                "--socket=mysqld.sock",
                "--pid-file=mysqld.pid",
                // Builds differ in their default.
                "--character-set-server=utf8mb4",
                "--log-bin=binlog",
                "--binlog-format=ROW",
                // No two servers on this machine share a port.
                "--server-id=" + port,
                "--max-connections=1000"));
        command.addAll(extraArgs);
        return command;
    }

    @Override
    public void probe(int port) throws IOException {
        try {
            connect(port, Duration.ofMillis(Loopback.TIMEOUT_MILLIS)).close();
        } catch (SQLException e) {
            throw new IOException(e);
        }
    }

    @Override
    public String remedy() {
        return binary == null
                ? "The embedded MariaDB needs 500 MB in a java.io.tmpdir that allows executables and, on Linux, "
                        + "libsystemd. To use another server, set tiered.devservices.mysqld or spring.datasource.url."
                : "Check the arguments, and that tiered.devservices.mysqld is the server binary of a complete MySQL "
                        + "or MariaDB installation. Without that property the embedded MariaDB is used.";
    }

    private static List<String> baseCommand(Path mysqld, Path directory) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                mysqld.toString(),
                "--no-defaults",
                "--datadir=" + Files.createDirectory(directory.resolve("data")),
                // A starting server deletes the temporary tables that it finds, even those of another server.
                "--tmpdir=" + Files.createDirectory(directory.resolve("tmp"))));
        // Without these, it refuses to run as root, and on Windows logs to a file of its own.
        command.add(File.separatorChar == '/' ? "--user=" + System.getProperty("user.name") : "--console");
        return command;
    }

    private static boolean isMariaDb(Path mysqld, Sandbox sandbox) throws IOException {
        sandbox.run(List.of(mysqld.toString(), "--no-defaults", "--version"), Redirect.PIPE);
        return sandbox.logTail().contains("-MariaDB");
    }
}
