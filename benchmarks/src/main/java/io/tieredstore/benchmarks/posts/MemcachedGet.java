package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import java.util.List;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;

/** {@code findById} from memcached on 64 threads, against xmemcached with its own transcoder. */
public final class MemcachedGet implements Row {
    private static final int TTL_SECONDS = 3600;

    @Override
    public Result run(Bench bench) throws Exception {
        String server = Bench.HOST + ":" + bench.newMemcached().port();
        Archive archive = Archive.shared(bench);
        Application application = archive.startWarm(
                bench,
                Archive.NO_LOCAL_TIER,
                "tiered.entities.post.cache.tier=memcached",
                "tiered.memcached.servers=" + server);
        MemcachedClient client = new XMemcachedClientBuilder(server).build();
        bench.<AutoCloseable>own(client::shutdown);
        for (Post post : archive.posts) {
            client.set("post:" + post.key(), TTL_SECONDS, post);
        }
        Contender ours = archive.reading(Contender.OURS, Archive.finder(application));
        Contender rival = archive.reading("xmemcached", id -> client.get("post:" + id));
        return application.answeredBy("post", "shared", () -> bench.race(64, ours, List.of(rival)));
    }
}
