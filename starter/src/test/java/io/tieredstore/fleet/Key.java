package io.tieredstore.fleet;

import io.tieredstore.testing.TestDatabase;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

/** One row of a {@link Tiering}'s entity, which need not exist. */
public final class Key {

    public static final String ABSENT = "(absent)";

    private static final AtomicLong IDS = new AtomicLong(7_000_000);

    private final long id = IDS.incrementAndGet();
    private final Tiering tiering;
    private final TestDatabase database;

    Key(Tiering tiering, TestDatabase database) {
        this.tiering = tiering;
        this.database = database;
    }

    public long id() {
        return id;
    }

    public String read(Fleet.Member member) {
        return tiering.on(member.instance())
                .findById(id)
                .map(Tiering.Note::text)
                .orElse(ABSENT);
    }

    /** The text and the tier that gave it, as in "old from local". */
    public String trace(Fleet.Member member) {
        var text = new AtomicReference<String>();
        List<String> tiers = member.instance().tiersDuring(tiering.entity(), () -> text.set(read(member)));
        return text.get() + " from " + String.join(" and ", tiers);
    }

    public void save(Fleet.Member member, String text) {
        tiering.on(member.instance()).save(tiering.constructor.apply(id, text));
    }

    public void delete(Fleet.Member member) {
        tiering.on(member.instance()).deleteById(id);
    }

    public void writeBySql(String text) {
        database.sql().update(upsert(text));
    }

    public String upsert(String text) {
        return "INSERT INTO %s (id, text) VALUES (%d, '%s') ON DUPLICATE KEY UPDATE text = VALUES(text)"
                .formatted(tiering.table(), id, text);
    }

    /** The end of the query that loads it. */
    public String query() {
        return "`text` FROM `" + tiering.table() + "` WHERE `id`=" + id;
    }

    /** The end of its name in the shared tier. */
    public String cacheName() {
        return tiering.entity() + ":" + id;
    }
}
