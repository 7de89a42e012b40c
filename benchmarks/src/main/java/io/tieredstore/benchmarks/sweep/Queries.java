package io.tieredstore.benchmarks.sweep;

import static io.tieredstore.benchmarks.sweep.Ranking.expect;
import static java.util.Objects.requireNonNull;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.sweep.Entities.Account;
import io.tieredstore.benchmarks.sweep.Entities.Accounts;
import io.tieredstore.benchmarks.sweep.Entities.Note;
import io.tieredstore.benchmarks.sweep.Entities.Notes;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;

/** Query methods with warm caches, and in a transaction, which reads MySQL. The plain client has a secondary index. */
public final class Queries implements Row {

    private static final int PER_OWNER = 100;
    private static final int PAGE = 20;

    @Override
    public Result run(Bench bench) {
        var ground = new Ground(bench);
        var ranking = new Ranking(bench, () -> {});
        Notes notes = ground.application.get(Notes.class);
        Accounts accounts = ground.application.get(Accounts.class);
        List<Long> ids = ground.ids.subList(0, 10_000);
        int owners = ids.size() / PER_OWNER;
        notes.saveAll(ids.stream()
                .map(id -> new Note(null, id % owners, ground.body(id), null))
                .toList());
        ground.batch("INSERT INTO note (owner_id, body, version) VALUES (?, ?, 0)", ids, id ->
                new Object[] {id % owners, ground.body(id)});
        accounts.saveAll(ids.subList(0, owners).stream()
                .map(id -> new Account(null, "handle" + id, ground.body(id)))
                .toList());
        ground.batch("INSERT INTO account (handle, body) VALUES (?, ?)", ids.subList(0, owners), id ->
                new Object[] {"handle" + id, ground.body(id)});
        ground.application.awaitDatabus();

        List<Long> everyone = ids.subList(0, owners);
        ToIntFunction<String> rows =
                query -> ground.sql.query(query, (row, n) -> row.getString(1)).size();
        String ofOwner = "SELECT body, id, owner_id, version FROM note WHERE owner_id = ";
        record Query(String name, int results, ToIntFunction<Long> ours, ToIntFunction<Long> plain) {}
        for (Query query : List.of(
                new Query(
                        "first page",
                        PAGE,
                        owner -> notes.findByOwnerIdOrderByIdDesc(owner, ScrollPosition.keyset(), Limit.of(PAGE))
                                .size(),
                        owner -> rows.applyAsInt(ofOwner + owner + " ORDER BY id DESC LIMIT " + PAGE)),
                new Query(
                        "feed of 100 owners",
                        PAGE,
                        owner -> notes.findByOwnerIdIn(everyone, Limit.of(PAGE)).size(),
                        owner -> rows.applyAsInt("SELECT body, id, owner_id, version FROM note WHERE owner_id IN ("
                                + Ground.commas(everyone) + ") ORDER BY id DESC LIMIT " + PAGE)),
                new Query(
                        "Stream of 100",
                        PER_OWNER,
                        owner -> (int) notes.findByOwnerId(owner).count(),
                        owner -> rows.applyAsInt(ofOwner + owner)),
                new Query(
                        "findIdsBy of 100",
                        PER_OWNER,
                        owner -> notes.findIdsByOwnerId(owner).size(),
                        owner -> rows.applyAsInt("SELECT id FROM note WHERE owner_id = " + owner)),
                new Query(
                        "countBy of 100",
                        PER_OWNER,
                        owner -> (int) notes.countByOwnerId(owner),
                        owner -> requireNonNull(ground.sql.queryForObject(
                                "SELECT COUNT(*) FROM note WHERE owner_id = " + owner, Integer.class))),
                new Query(
                        "existsBy",
                        1,
                        owner -> notes.existsByOwnerId(owner) ? 1 : 0,
                        owner -> rows.applyAsInt("SELECT 1 FROM note WHERE owner_id = " + owner + " LIMIT 1")),
                new Query(
                        "find by a unique value",
                        1,
                        owner -> accounts.findByHandle("handle" + owner).isPresent() ? 1 : 0,
                        owner -> rows.applyAsInt(
                                "SELECT body, id, handle FROM account WHERE handle = 'handle" + owner + "'")))) {
            everyone.forEach(owner -> expect(query.results(), query.ours().applyAsInt(owner)));
            Function<ToIntFunction<Long>, Contender.Call> checked =
                    call -> random -> expect(query.results(), call.applyAsInt(random.nextLong(owners)));
            ranking.add(query.name(), checked.apply(query.ours()), checked.apply(query.plain()));
            ranking.add(
                    query.name() + " in a transaction",
                    checked.apply(owner -> requireNonNull(
                            ground.ourTransaction.execute(status -> query.ours().applyAsInt(owner)))),
                    checked.apply(owner -> requireNonNull(ground.plainTransaction.execute(
                            status -> query.plain().applyAsInt(owner)))));
        }
        return ranking.result();
    }
}
