package io.tieredstore.harness;

import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.harness.Entities.Account;
import io.tieredstore.harness.Entities.Accounts;
import io.tieredstore.harness.Entities.Cards;
import io.tieredstore.harness.Entities.Post;
import io.tieredstore.harness.Entities.Posts;
import io.tieredstore.harness.Entities.Row;
import io.tieredstore.harness.Operation.Kind;
import io.tieredstore.testing.Instance;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What a worker does while the load rests: it makes the first rows, and at the end reads everything. A scan uses no cache. */
final class Audit {
    private static final List<Subject> SCANNED = List.of(Subject.POST, Subject.CARD, Subject.ACCOUNT, Subject.NOTE);

    private final Instance instance;
    private final Rows rows;
    private final Workload workload;

    Audit(Instance instance, Rows rows, Workload workload) {
        this.instance = instance;
        this.rows = rows;
        this.workload = workload;
    }

    void makeRows() {
        Subject.ROWS.forEach(subject -> Rows.repository(instance, subject)
                .saveAll(IntStream.range(0, Subject.KEYS)
                        .mapToObj(key -> rows.leadingTo(subject, key, 0))
                        .toList()));
    }

    /** Records what MySQL holds. */
    void recordStored() {
        Client client = workload.newClient();
        Recorder recorder = client.recorder();
        for (Subject subject : SCANNED) {
            long start = System.nanoTime();
            Map<Long, Row> stored =
                    Rows.repository(instance, subject).scan().collect(Collectors.toMap(Row::id, row -> row));
            for (int key = 0; key < Subject.KEYS; key++) {
                Row row = stored.remove(rows.id(subject, key));
                recorder.extra(
                        Kind.STORED, subject, key, row == null ? -1 : client.versionOf(subject, key, row), start);
            }
            if (subject == Subject.POST) {
                stored.keySet().forEach(id -> recorder.extra(Kind.KEPT, subject, 0, id, start));
            }
        }
        long start = System.nanoTime();
        Map<String, Long> holders =
                instance.get(Accounts.class).scan().collect(groupingBy(Account::handle, Collectors.counting()));
        IntStream.rangeClosed(0, workload.prize() + 1)
                .forEach(prize -> recorder.extra(
                        Kind.STORED, Subject.PRIZE, prize, holders.getOrDefault(Rows.PRIZE + prize, 0L), start));
        // A claim that a fault has left behind must keep nobody from the value.
        IntStream.rangeClosed(0, workload.prize())
                .filter(prize -> !holders.containsKey(Rows.PRIZE + prize))
                .forEach(prize -> {
                    client.claimPrize(prize);
                    if (instance.get(Accounts.class)
                            .findByHandle(Rows.PRIZE + prize)
                            .isEmpty()) {
                        recorder.extra(Kind.WRONG, Subject.PRIZE, prize, 0, start);
                    }
                });
    }

    /** Reads every key through the caches. */
    void readAll() {
        Client client = workload.newClient();
        for (int key = 0; key < Subject.KEYS; key++) {
            client.readCounter(key);
            for (Subject subject : Subject.ROWS) {
                long version = client.read(subject, key);
                if (subject == Subject.CARD || subject == Subject.ACCOUNT) {
                    client.lookUp(subject, key, version);
                }
            }
        }
        IntStream.rangeClosed(0, workload.prize()).forEach(client::readPrize);
    }

    /** Where the indexes' answers, cached or not, differ from the content. */
    List<String> indexDifferences() {
        var differences = new ArrayList<String>();
        Posts posts = instance.get(Posts.class);
        Map<Long, List<Long>> byAuthor = posts.scan()
                .sorted(Comparator.comparing(Post::id).reversed())
                .collect(groupingBy(Post::author, Collectors.mapping(Post::id, Collectors.toList())));
        for (long author = 0; author < 2 * Rows.AUTHORS; author++) {
            List<Long> content = byAuthor.getOrDefault(author, List.of());
            List<Long> listed = posts.findIdsByAuthor(author);
            long counted = posts.countByAuthor(author);
            if (!listed.equals(content) || counted != content.size()) {
                differences.add("author %d has the posts %s, but lists %s and counts %d"
                        .formatted(author, content, listed, counted));
            }
        }
        Cards cards = instance.get(Cards.class);
        cards.scan()
                .filter(card -> !cards.findIdsByOwner(card.owner()).equals(List.of(card.id())))
                .forEach(card -> differences.add(card + " is not in its index"));
        return differences;
    }
}
