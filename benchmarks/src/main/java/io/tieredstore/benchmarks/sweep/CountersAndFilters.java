package io.tieredstore.benchmarks.sweep;

import static io.tieredstore.benchmarks.sweep.Ground.await;
import static io.tieredstore.benchmarks.sweep.Ground.pipelined;
import static io.tieredstore.benchmarks.sweep.Ranking.expect;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.sweep.Entities.Stats;
import io.tieredstore.benchmarks.sweep.Entities.StatsRepository;
import io.tieredstore.benchmarks.sweep.Entities.Visit;
import io.tieredstore.benchmarks.sweep.Entities.Visits;
import io.tieredstore.support.Chunks;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Counters against a Redis hash for each entity, and membership against a Redis set. */
public final class CountersAndFilters implements Row {

    @Override
    public Result run(Bench bench) {
        var ground = new Ground(bench);
        var ranking = new Ranking(bench, () -> {});
        counters(ground, ranking);
        membership(ground, ranking);
        return ranking.result();
    }

    private static void counters(Ground ground, Ranking ranking) {
        var stats = ground.application.get(StatsRepository.class);
        var redis = ground.redis;
        List<Stats> all = ground.ids.stream().map(id -> new Stats(id, 1, id)).toList();
        ranking.add(
                "setCounters of all",
                random -> stats.setCounters(all),
                random -> pipelined(ground.ids, id -> redis.hset("s" + id, Map.of("l", "1", "v", id.toString()))));
        ranking.add(
                "findAllById of all",
                random -> expect(all, stats.findAllById(ground.ids)),
                random -> expect(
                        ground.many,
                        pipelined(ground.ids, id -> redis.hgetall("s" + id)).size()));
        ranking.add(
                "scan",
                random -> expect((long) ground.many, stats.scan().count()),
                random -> expect(
                        ground.many,
                        pipelined(await(redis.keys("s*")), redis::hgetall).size()));
        ranking.addCrowds(
                "findById",
                random -> expect(
                        1L, stats.findById(ground.anyId(random)).orElseThrow().likes()),
                random -> expect(
                        "1", await(redis.hgetall("s" + ground.anyId(random))).get("l")));
        ranking.add(
                "set",
                random -> stats.setViews(ground.anyId(random), 7),
                random -> await(redis.hset("s" + ground.anyId(random), "v", "7")));
        ranking.addCrowds(
                "increment",
                random -> expect(true, stats.incrementLikes(ground.anyId(random)) > 1),
                random -> expect(true, await(redis.hincrby("s" + ground.anyId(random), "l", 1)) > 1));
        Map<Long, Long> ones = ground.ids.stream().collect(Collectors.toMap(id -> id, id -> 1L));
        ranking.add(
                "increment of all",
                random -> expect(ground.many, stats.incrementLikes(ones).size()),
                random -> pipelined(ground.ids, id -> redis.hincrby("s" + id, "l", 1)));
    }

    private static void membership(Ground ground, Ranking ranking) {
        var visits = ground.application.get(Visits.class);
        var redis = ground.redis;
        List<Visit> all = ground.ids.stream().map(Visit::new).toList();
        List<String[]> members = Chunks.of(ground.ids, 1000).stream()
                .map(chunk -> chunk.stream().map(Object::toString).toArray(String[]::new))
                .toList();
        ranking.add(
                "addAll of all",
                random -> visits.addAll(all),
                random -> pipelined(members, chunk -> redis.sadd("visits", chunk)));
        ranking.add(
                "mightContainEach of all",
                random -> expect(false, visits.mightContainEach(all).contains(false)),
                random -> pipelined(members, chunk -> redis.smismember("visits", chunk))
                        .forEach(found -> expect(false, found.contains(false))));
        ranking.addCrowds(
                "mightContain",
                random -> expect(true, visits.mightContain(new Visit(ground.anyId(random)))),
                random -> expect(true, await(redis.sismember("visits", Long.toString(ground.anyId(random))))));
        ranking.addCrowds(
                "add",
                random -> visits.add(new Visit(random.nextLong())),
                random -> await(redis.sadd("visits", Long.toString(random.nextLong()))));
    }
}
