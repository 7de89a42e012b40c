package io.tieredstore.devservices;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;

/** Adds the SQL operations to a running server. */
record SqlProcess(LocalServer process) implements SqlServer {

    @Override
    public String createDatabase(String name) {
        if (!name.matches("[\\w-]{1,64}")) {
            throw new IllegalArgumentException(
                    "'" + name + "' cannot name a database. Use 1 to 64 letters, digits, underscores and hyphens.");
        }
        try (Connection connection = SqlProgram.connect(port(), Duration.ofMinutes(1));
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE IF NOT EXISTS `" + name + "`");
        } catch (SQLException e) {
            throw new IllegalStateException("Could not create the database " + name + " on port " + port(), e);
        }
        return SqlProgram.url(Loopback.HOST, port(), name);
    }

    @Override
    public String username() {
        return SqlProgram.USERNAME;
    }

    @Override
    public String password() {
        return SqlProgram.PASSWORD;
    }

    @Override
    public int port() {
        return process.port();
    }

    @Override
    public long pid() {
        return process.pid();
    }

    @Override
    public void kill() {
        process.kill();
    }

    @Override
    public void restart() {
        process.restart();
    }

    @Override
    public Path directory() {
        return process.directory();
    }

    @Override
    public void close() {
        process.close();
    }
}
