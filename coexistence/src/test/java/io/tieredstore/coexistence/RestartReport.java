package io.tieredstore.coexistence;

import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.tieredstore.annotation.OnChange;
import io.tieredstore.listener.Change;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.devtools.restart.classloader.RestartClassLoader;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Uses the store after each start under DevTools, and prints one line for {@link DevToolsTest}. */
@Component
@ConditionalOnProperty("shop.report")
class RestartReport {
    static final String PREFIX = "REPORT ";

    private final Set<Purchase> heard = ConcurrentHashMap.newKeySet();

    @OnChange
    void changed(Change<Purchase> change) {
        heard.add(change.after());
    }

    @EventListener
    void report(ApplicationReadyEvent event) {
        var context = event.getApplicationContext();
        Purchases purchases = context.getBean(Purchases.class);
        Collection<Gauge> proven =
                context.getBean(MeterRegistry.class).get("tiered.cache.proven").gauges();
        await().atMost(Duration.ofSeconds(60)).until(() -> proven.stream().allMatch(gauge -> gauge.value() == 1));

        long start = context.getBean(Likes.class).incrementLikes(1L, 1);
        Purchase saved = purchases.save(new Purchase(start, "start"));
        await().atMost(Duration.ofSeconds(60)).until(() -> heard.contains(saved));
        Purchase first = purchases.findById(1L).orElseThrow();
        purchases.save(new Purchase(null, "takes an id worker"));

        ClassLoader loader = getClass().getClassLoader();
        List<String> leftThreads = Thread.getAllStackTraces().keySet().stream()
                .filter(thread ->
                        thread.getContextClassLoader() instanceof RestartClassLoader other && !other.equals(loader))
                .map(Thread::getName)
                // The JDK has one for good, with the class loader of whoever needed it first.
                .filter(name -> !name.matches("CompletableFutureDelayScheduler|ForkJoinPool.commonPool.*"))
                .sorted()
                .toList();
        System.out.printf(
                "%sstart=%d restartable=%s amount=%d leftThreads=%s%n",
                PREFIX,
                start,
                loader instanceof RestartClassLoader,
                first.lines().get(0).amount(),
                leftThreads);
    }
}
