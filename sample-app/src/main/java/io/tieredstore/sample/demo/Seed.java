package io.tieredstore.sample.demo;

import static java.util.Objects.requireNonNull;

import io.tieredstore.sample.account.Account;
import io.tieredstore.sample.account.AccountRepository;
import io.tieredstore.sample.device.Reading;
import io.tieredstore.sample.device.ReadingRepository;
import io.tieredstore.sample.follow.Follow;
import io.tieredstore.sample.follow.FollowRepository;
import io.tieredstore.sample.post.Post;
import io.tieredstore.sample.post.PostRepository;
import io.tieredstore.sample.post.PostStatsRepository;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

/** Fills a new store with the animals and places of {@code seed.json}, before the web server starts. */
@Component
class Seed implements SmartInitializingSingleton {

    /** {@code followed} is by the visitor, and {@code posts} are newest first. */
    record Member(String handle, String name, String avatar, boolean followed, List<String> posts) {}

    record Device(String name, double meanCelsius, double dailySwing) {}

    static final List<Device> DEVICES = List.of(
            new Device("tea-terrace", 14, 6), new Device("lighthouse-lamp", 31, -9), new Device("kelp-forest", 11, 1));

    private static final Duration READING_EVERY = Duration.ofMinutes(15);

    private final AccountRepository accounts;
    private final FollowRepository follows;
    private final PostRepository posts;
    private final PostStatsRepository stats;
    private final ReadingRepository readings;
    private final JsonMapper json;
    private final List<Member> members;
    private final Random random = new Random(1);

    Seed(
            AccountRepository accounts,
            FollowRepository follows,
            PostRepository posts,
            PostStatsRepository stats,
            ReadingRepository readings,
            JsonMapper json)
            throws IOException {
        this.accounts = accounts;
        this.follows = follows;
        this.posts = posts;
        this.stats = stats;
        this.readings = readings;
        this.json = json;
        this.members =
                List.of(json.readValue(new ClassPathResource("seed.json").getContentAsByteArray(), Member[].class));
    }

    /** The visitor comes first. */
    List<Member> members() {
        return members;
    }

    @Override
    public void afterSingletonsInstantiated() {
        long visitor;
        try {
            visitor = addAccount(members.get(0));
        } catch (DuplicateKeyException e) {
            // Another instance has seeded this store.
            return;
        }
        for (int i = 1; i < members.size(); i++) {
            Member member = members.get(i);
            long id = addAccount(member);
            addPosts(id, member.posts(), Duration.ofMinutes(7L * i));
            if (member.followed()) {
                follows.save(Follow.of(visitor, id));
            }
        }
        DEVICES.forEach(this::addReadings);
    }

    private long addAccount(Member member) {
        return requireNonNull(accounts.save(new Account(null, member.handle())).id());
    }

    // Each post is five times as old as the one before, so that paging reaches the tables of an earlier month.
    private void addPosts(long author, List<String> texts, Duration newest) {
        var written = new ArrayList<Post>();
        Duration age = newest;
        for (String text : texts) {
            written.add(new Post(posts.newIdAt(Instant.now().minus(age)), author, text, null));
            age = age.multipliedBy(5);
        }
        posts.insertAll(written);
        written.forEach(post -> stats.incrementLikes(requireNonNull(post.id()), 1 + random.nextInt(60)));
    }

    private void addReadings(Device device) {
        Instant now = Instant.now();
        long perDay = Duration.ofDays(1).dividedBy(READING_EVERY);
        var day = new ArrayList<Reading>();
        for (int ago = 0; ago < perDay; ago++) {
            Instant at = now.minus(READING_EVERY.multipliedBy(ago)).truncatedTo(ChronoUnit.MILLIS);
            double celsius = device.meanCelsius()
                    + device.dailySwing() * (Math.sin(2 * Math.PI * ago / perDay) + random.nextGaussian() / 15);
            String body = json.writeValueAsString(json.createObjectNode()
                    .put("device", device.name())
                    .put("at", at.toEpochMilli())
                    .put("type", "temperature")
                    .put("celsius", Math.round(10 * celsius) / 10.0));
            day.add(new Reading(device.name(), at, "temperature", body));
        }
        readings.appendAll(day);
    }
}
