package io.tieredstore.devservices;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Services that run as child processes. Unlike those of {@link LocalServers}, they have no shutdown hook. */
final class Processes {

    private Processes() {}

    static Service sql(@Nullable Path mysqld) {
        SqlServer server = new SqlProcess(start(new SqlProgram(mysqld, List.of())));
        try {
            return Service.sql(
                    withItsOwnDriver(server.createDatabase(Service.DATABASE), mysqld == null), server::close);
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    static Service redis(@Nullable Path redisServer) {
        LocalServer server = start(new RedisProgram(redisServer, List.of()));
        return Service.redis(Loopback.HOST, server.port(), server::close);
    }

    static Service memcached(Path memcached) {
        LocalServer server = start(new MemcachedProgram(memcached, List.of()));
        return Service.memcached(Loopback.HOST, server.port(), server::close);
    }

    static Service hbase() {
        LocalServer server = start(new HBaseProgram(List.of()));
        return Service.hbase(Loopback.HOST, server.port(), server::close);
    }

    private static LocalServer start(Program program) {
        return ServerProcess.start(program, new Sandbox(program.name()));
    }

    // Connector/J cannot read MariaDB's metadata, which Hibernate and Flyway need.
    private static String withItsOwnDriver(String url, boolean mariaDb) {
        return mariaDb ? url.replace("jdbc:mysql:", "jdbc:mariadb:") : url;
    }
}
