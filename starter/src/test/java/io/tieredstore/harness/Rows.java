package io.tieredstore.harness;

import io.tieredstore.harness.Entities.Account;
import io.tieredstore.harness.Entities.Ballast;
import io.tieredstore.harness.Entities.Card;
import io.tieredstore.harness.Entities.Note;
import io.tieredstore.harness.Entities.Post;
import io.tieredstore.harness.Entities.Row;
import io.tieredstore.id.IdLayout;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import java.time.Duration;
import java.time.Instant;

/** The id of each key, and what its row holds at each version. Keys of monthly entities go back from {@code newest}. */
record Rows(Instant newest) {
    static final int AUTHORS = 32;
    static final String INSERTED = "inserted";
    static final String PRIZE = "prize-";

    private static final Duration BETWEEN_KEYS = Duration.ofHours(5);

    long id(Subject subject, int key) {
        return isMonthly(subject) ? IdLayout.DEFAULT.firstIdAt(newest.minus(BETWEEN_KEYS.multipliedBy(key))) : key + 1;
    }

    static boolean isMonthly(Subject subject) {
        return subject == Subject.POST || subject == Subject.CARD;
    }

    /** The row as it is stored at this version. */
    Row at(Subject subject, int key, long version) {
        return row(subject, key, version, version);
    }

    /** What to save so that this version is stored. */
    Row leadingTo(Subject subject, int key, long version) {
        return row(subject, key, version, version == 0 ? null : version - 1);
    }

    /** Can be saved in place of {@link #leadingTo}, but must never be read. */
    Row spoiled(Subject subject, int key, long version) {
        return row(subject, key, -version, version - 1);
    }

    private Row row(Subject subject, int key, long content, Long version) {
        long id = id(subject, key);
        return switch (subject) {
            case POST -> new Post(id, author(key, content), text(key, content), version);
            case CARD -> new Card(id, owner(key, content), version);
            case ACCOUNT -> new Account(id, text(key, content), version);
            case NOTE -> new Note(id, text(key, content), version);
            case BALLAST -> new Ballast(id, version);
            default -> throw new IllegalArgumentException(subject + " has no rows");
        };
    }

    static long author(int key, long version) {
        return Math.floorMod(key + version, AUTHORS);
    }

    static long owner(int key, long version) {
        return version * Subject.KEYS + key;
    }

    static String text(int key, long version) {
        return key + "@" + version;
    }

    @SuppressWarnings("unchecked") // Each subject's rows go only to its own repository.
    static TieredRepository<Row, Long> repository(Instance instance, Subject subject) {
        return (TieredRepository<Row, Long>) instance.get(Entities.REPOSITORIES.get(Subject.ROWS.indexOf(subject)));
    }
}
