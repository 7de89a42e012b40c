package io.tieredstore.devservices;

import java.util.Map;

/** A running server as the application sees it: the properties that reach it, and a line for the log. */
record Service(Map<String, Object> properties, String description, Runnable stop) {

    static final String DATABASE = "tiered";

    static Service sql(String url, Runnable stop) {
        return new Service(
                Map.of(
                        "spring.datasource.url", url,
                        "spring.datasource.username", SqlProgram.USERNAME,
                        "spring.datasource.password", SqlProgram.PASSWORD),
                "SQL server at " + url + " (user " + SqlProgram.USERNAME + ", no password)",
                stop);
    }

    static Service redis(String host, int port, Runnable stop) {
        return new Service(
                Map.of("spring.data.redis.host", host, "spring.data.redis.port", port),
                "Redis at " + host + ":" + port,
                stop);
    }

    static Service hbase(String host, int port, Runnable stop) {
        return new Service(
                Map.of("tiered.hbase.quorum", host + ":" + port), "HBase with ZooKeeper at " + host + ":" + port, stop);
    }

    static Service memcached(String host, int port, Runnable stop) {
        return new Service(
                Map.of("tiered.memcached.servers", host + ":" + port), "memcached at " + host + ":" + port, stop);
    }
}
