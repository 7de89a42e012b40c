package io.tieredstore.sql;

import static java.util.stream.Collectors.joining;

import io.tieredstore.support.Chore;
import io.tieredstore.support.Closer;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.util.StringUtils;

/**
 * Knows which server is a database's primary, and is its circuit breaker: while there is none, calls fail at once.
 *
 * <p>Each address is asked several times a second, on a thread of its own. The primary is given up when it fails to answer
 * twice, turns read-only, or has been succeeded. A writable server that no longer replicates then takes its place, and is
 * recorded in the database with a higher term. So all instances agree, and a former primary that returns writable is passed
 * over.
 */
final class PrimaryWatch implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(PrimaryWatch.class);
    private static final Duration LOOK_EVERY = Duration.ofMillis(250);
    private static final long RECONNECT_NANOS = Duration.ofSeconds(5).toNanos();
    private static final long TRUST_NANOS = Database.TRUST.toNanos();
    private static final long VERDICT_NANOS = Duration.ofSeconds(5).toNanos();

    private static final String DETACHED =
            "has stood writable and detached beside the primary, and so lacks its writes."
                    + " It is passed over until it has been read-only or a replica again";

    private final String name;
    private final List<Lookout> lookouts;
    private final Closer closer = new Closer();
    private volatile @Nullable Server primary;
    private volatile long confirmedAt;
    private volatile long foundAt;
    private volatile boolean started;
    private volatile @Nullable String database;
    private volatile long newestTerm;

    PrimaryWatch(DatabaseSettings settings) {
        this.name = settings.name();
        this.lookouts = Address.allOf(settings).stream()
                .map(Lookout::new)
                .map(closer::add)
                .toList();
        if (!StringUtils.hasText(lookouts.get(0).address().host().getDatabase())) {
            throw new TieredConfigurationException(
                    "The URL of database '" + name + "' names no database.",
                    "End it with one: jdbc:mysql://host:port/database.");
        }
        findFirst();
        if (primary == null) {
            closer.close();
            throw new TieredConfigurationException(
                    "Database '" + name + "' cannot be reached, or has no primary: " + findings() + ".",
                    "Check that it runs and is writable, and the url, username and password under spring.datasource or tiered.databases."
                            + name + ".");
        }
        started = true;
        foundAt = System.nanoTime() - Duration.ofDays(1).toNanos();
        lookouts.forEach(lookout -> closer.add(Chore.every(LOOK_EVERY, "watch-" + name, new Round(lookout))));
    }

    // All addresses are heard before any is chosen, since a later one may know of a later term.
    private void findFirst() {
        Executor threads =
                task -> Chore.threads("watch-" + name).newThread(task).start();
        var asked = new LinkedHashMap<Lookout, CompletableFuture<Optional<Sighting>>>();
        lookouts.forEach(lookout -> asked.put(lookout, CompletableFuture.supplyAsync(lookout::lookAfresh, threads)));
        var seen = new LinkedHashMap<Lookout, Sighting>();
        asked.forEach((lookout, answer) -> Waits.join(answer)
                .or(() -> lookout.address().replica() ? Optional.empty() : lookout.lookAfresh())
                .ifPresent(sighting -> seen.put(lookout, sighting)));
        seen.values().forEach(this::learn);
        seen.entrySet().stream()
                .sorted(Comparator.comparing(entry -> entry.getValue().isSuccessor()))
                .forEachOrdered(entry -> weigh(entry.getKey(), entry.getValue()));
    }

    /** The primary. Throws at once if there is none, and waits only while it is in doubt. */
    Server primary() {
        long start = System.nanoTime();
        for (long now = start; now - start < VERDICT_NANOS; now = System.nanoTime()) {
            boolean trusted = now - confirmedAt < TRUST_NANOS;
            Server current = primary;
            if (current == null) {
                throw new TransientDataAccessResourceException(
                        "Database '" + name + "' has no primary now: " + findings() + ". Try again later.");
            }
            if (trusted) {
                return current;
            }
            Waits.pause(Duration.ofMillis(10));
        }
        throw new TransientDataAccessResourceException("Database '" + name + "' is slow to answer. Try again later.");
    }

    boolean isUpFor(Duration time) {
        return primary != null && System.nanoTime() - foundAt >= time.toNanos();
    }

    private String findings() {
        return lookouts.stream().map(Lookout::finding).collect(joining("; "));
    }

    private void weigh(Lookout lookout, Sighting seen) {
        learn(seen);
        Server current = primary;
        boolean beside = current != null && !current.address().equals(lookout.address());
        if (lookouts.size() > 1
                && lookout.nanosDetachedBeside(seen, beside ? Long.valueOf(confirmedAt) : null) > TRUST_NANOS) {
            if (!lookout.finding().endsWith(DETACHED)) {
                LOG.warn("In database '{}', {} {}", name, lookout.address(), DETACHED);
            }
            lookout.note(DETACHED);
        } else if (primary == null && objection(seen).isEmpty()) {
            adoptUnlessReplica(lookout, seen);
        } else {
            confirmOrGiveUp(lookout, seen);
        }
    }

    private synchronized void learn(Sighting seen) {
        Sighting.Mark mark = seen.mark();
        if (mark != null && database == null && (!started || !seen.isSuccessor())) {
            database = mark.database();
        }
        if (mark != null && mark.database().equals(database)) {
            newestTerm = Math.max(newestTerm, mark.term());
        }
    }

    private Optional<String> objection(Sighting seen) {
        Sighting.Mark mark = seen.mark();
        if (!seen.writable()) {
            return Optional.of("is read-only");
        }
        if (database != null && (mark == null || !mark.database().equals(database))) {
            return Optional.of("does not hold this database");
        }
        return seen.isSuccessor() || seen.term() >= newestTerm
                ? Optional.empty()
                : Optional.of("was the primary before a replica was promoted, and lacks what was written since");
    }

    private synchronized void confirmOrGiveUp(Lookout lookout, Sighting seen) {
        Optional<String> objection = objection(seen);
        objection.ifPresent(lookout::note);
        Server current = primary;
        if (current == null || !current.address().equals(lookout.address())) {
            return;
        }
        if (objection.isEmpty()
                && !seen.isSuccessor()
                && current.id().equals(seen.server())
                && current.term() == seen.term()) {
            confirmedAt = seen.at();
        } else {
            lookout.note(objection.orElse("leads to another server"));
            giveUp(lookout);
        }
    }

    private synchronized void giveUp(Lookout lookout) {
        Server current = primary;
        if (current != null && current.address().equals(lookout.address())) {
            primary = null;
            current.giveUp();
            LOG.warn(
                    "Database '{}' has lost its primary, and calls to it fail until it has one: {}",
                    name,
                    lookout.finding());
        }
    }

    private void adoptUnlessReplica(Lookout lookout, Sighting seen) {
        Optional<String> doubt = doubt(lookout, seen);
        if (doubt.isPresent()) {
            lookout.note(doubt.get());
        } else if (seen.isSuccessor()) {
            lookout.claim(seen, Math.max(newestTerm, seen.term()) + 1).ifPresent(claimed -> adopt(lookout, claimed));
        } else {
            adopt(lookout, seen);
        }
    }

    // Many replicas are writable by oversight. Where there is only one address, whoever moves it has decided.
    private Optional<String> doubt(Lookout lookout, Sighting seen) {
        if (seen.mark() != null) {
            return seen.isSuccessor() && lookouts.size() > 1 ? lookout.replication() : Optional.empty();
        }
        if (lookout.address().replica()) {
            return Optional.of("does not hold this database");
        }
        return lookouts.stream().filter(other -> !other.address().replica()).count() > 1
                ? lookout.replication()
                : Optional.empty();
    }

    private synchronized void adopt(Lookout lookout, Sighting seen) {
        learn(seen);
        if (primary == null && !seen.isSuccessor() && objection(seen).isEmpty()) {
            foundAt = System.nanoTime();
            primary = new Server(lookout.address(), seen);
            confirmedAt = seen.at();
            if (started) {
                LOG.warn("Database '{}' has a primary again: {}, in term {}", name, lookout.address(), seen.term());
            }
        }
    }

    @Override
    public void close() {
        closer.close();
    }

    /** The rounds of one lookout. */
    private final class Round implements Runnable {
        private final Lookout lookout;
        private long connectedAt = System.nanoTime();

        Round(Lookout lookout) {
            this.lookout = lookout;
        }

        @Override
        public void run() {
            Optional<Sighting> seen = lookout.look();
            seen.ifPresent(sighting -> weigh(lookout, sighting));
            Server current = primary;
            if (seen.isPresent() && current != null) {
                if (System.nanoTime() - connectedAt > RECONNECT_NANOS) {
                    connectedAt = System.nanoTime();
                    lookout.renewInBackground();
                }
            } else if (current == null
                    || current.address().equals(lookout.address())
                    || System.nanoTime() - connectedAt > RECONNECT_NANOS) {
                Optional<Sighting> fresh = lookout.lookAfresh();
                connectedAt = System.nanoTime();
                fresh.ifPresent(sighting -> weigh(lookout, sighting));
                if (seen.isEmpty() && fresh.isEmpty()) {
                    giveUp(lookout);
                }
            }
        }
    }
}
