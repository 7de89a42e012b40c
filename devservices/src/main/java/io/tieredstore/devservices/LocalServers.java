package io.tieredstore.devservices;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Starts servers on free loopback ports. Each method returns once its server answers, and may be called from several
 * threads to start servers in parallel. Extra arguments follow the defaults on the command line, and so override them.
 * A server that is still open when the JVM shuts down is closed then.
 */
public final class LocalServers {

    private LocalServers() {}

    /**
     * Starts a SQL server with a row binlog, a server id of its own and, on MySQL, GTIDs.
     *
     * @param mysqld a MySQL or MariaDB server binary, or null for the embedded MariaDB
     */
    public static SqlServer sql(@Nullable Path mysqld, String... extraArgs) {
        return new SqlProcess(start(new SqlProgram(mysqld, List.of(extraArgs))));
    }

    /**
     * Starts a Redis that keeps an append-only file and evicts nothing.
     *
     * @param redisServer a {@code redis-server} binary, or null for the embedded one
     */
    public static LocalServer redis(@Nullable Path redisServer, String... extraArgs) {
        return start(new RedisProgram(redisServer, List.of(extraArgs)));
    }

    /** Starts memcached, of which there is no embedded build. */
    public static LocalServer memcached(Path memcached, String... extraArgs) {
        return start(new MemcachedProgram(memcached, List.of(extraArgs)));
    }

    /**
     * Starts HBase in a JVM of its own, from the jars in {@code tiered-devservices-hbase}. The port is ZooKeeper's.
     *
     * @param jvmOptions such as {@code -Xmx2g}
     */
    public static LocalServer hbase(String... jvmOptions) {
        return start(new HBaseProgram(List.of(jvmOptions)));
    }

    private static LocalServer start(Program program) {
        Sandbox sandbox = new Sandbox(program.name());
        sandbox.closeAtShutdown();
        return ServerProcess.start(program, sandbox);
    }
}
