package io.tieredstore.redis;

import java.util.regex.Pattern;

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
        return new ServerInfo(
                field(text, "run_id") + "/" + field(text, "master_replid"),
                !field(text, "role").equals("slave"),
                field(text, "loading").equals("1"),
                field(text, "cluster_enabled").equals("1"),
                field(text, "maxmemory_policy"),
                field(text, "aof_enabled").equals("1"),
                replicasInStep(text));
    }

    static int replicasInStep(String text) {
        boolean nothingWritten = field(text, "master_repl_offset").equals("0");
        return (int) IN_STEP.matcher(text)
                .results()
                .filter(replica -> nothingWritten || !replica.group(1).equals("0"))
                .count();
    }

    // Parsing all 200 lines twice a second would be much of an idle application's work.
    private static String field(String text, String name) {
        int line = text.indexOf("\n" + name + ":");
        return line < 0
                ? ""
                : text.substring(line + name.length() + 2).lines().findFirst().orElse("");
    }
}
