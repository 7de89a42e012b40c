package io.tieredstore.redis;

import java.util.Properties;
import java.util.regex.Pattern;
import org.springframework.data.redis.connection.convert.Converters;

/**
 * What a server says of itself.
 *
 * @param incarnation changes when it restarts or is promoted, which is when it can lose writes or regain old data
 * @param replicas how many are in step with it
 */
record ServerInfo(
        String incarnation,
        boolean primary,
        boolean loading,
        boolean cluster,
        String evictionPolicy,
        boolean appendOnly,
        int replicas) {

    // A replica reports once a second. One that is loading its snapshot does so too, but has confirmed no offset.
    private static final Pattern IN_STEP = Pattern.compile("state=online,offset=(\\d+),lag=[01]\\b");

    static ServerInfo parse(String text) {
        Properties info = Converters.toProperties(text);
        boolean nothingWritten = "0".equals(info.getProperty("master_repl_offset"));
        return new ServerInfo(
                info.getProperty("run_id", "") + "/" + info.getProperty("master_replid", ""),
                !"slave".equals(info.getProperty("role")),
                "1".equals(info.getProperty("loading")),
                "1".equals(info.getProperty("cluster_enabled")),
                info.getProperty("maxmemory_policy", ""),
                "1".equals(info.getProperty("aof_enabled")),
                (int) IN_STEP.matcher(text)
                        .results()
                        .filter(replica -> nothingWritten || !replica.group(1).equals("0"))
                        .count());
    }
}
