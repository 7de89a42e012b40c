package io.tieredstore.devservices;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The files that come with a MariaDB binary. Feeding its scripts straight to the server needs no shell, and skips the
 * help tables and the {@code sys} schema, which {@code mariadb-install-db} would spend time on.
 */
record MariaDbInstallation(Path base, Path share, String scriptPrefix) {

    static final List<String> SCRIPTS =
            List.of("_system_tables.sql", "_performance_tables.sql", "_system_tables_data.sql");

    static MariaDbInstallation of(Path binary) throws IOException {
        Path base = binary.toRealPath().resolve("../..").normalize();
        for (String share : List.of("share", "share/mariadb", "share/mysql")) {
            for (String prefix : List.of("mariadb", "mysql")) {
                if (Files.exists(base.resolve(share).resolve(prefix + SCRIPTS.get(0)))) {
                    return new MariaDbInstallation(base, base.resolve(share), prefix);
                }
            }
        }
        throw new IOException("mariadb" + SCRIPTS.get(0) + " is not under " + base.resolve("share"));
    }

    List<String> options() {
        return List.of("--basedir=" + base, "--lc-messages-dir=" + share);
    }

    /** The input for {@code --bootstrap}, which makes the system tables and a root account without a password. */
    Redirect systemTables(Path directory) throws IOException {
        Path script = directory.resolve("bootstrap.sql");
        try (OutputStream out = Files.newOutputStream(script)) {
            out.write("CREATE DATABASE IF NOT EXISTS mysql;\nUSE mysql;\n".getBytes(UTF_8));
            for (String name : SCRIPTS) {
                Files.copy(share.resolve(scriptPrefix + name), out);
            }
        }
        return Redirect.from(script.toFile());
    }
}
