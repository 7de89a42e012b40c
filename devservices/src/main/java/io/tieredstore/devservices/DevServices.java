package io.tieredstore.devservices;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.ClassUtils;

/** The servers of one application context: starts those that are missing, and points the application at them. */
public final class DevServices {
    /** The name of the property source that has the addresses of the servers that were started, and nothing else. */
    public static final String PROPERTY_SOURCE = "tieredDevServices";

    private static final Log log = LogFactory.getLog(DevServices.class);

    private final Queue<Service> running = new ConcurrentLinkedQueue<>();

    DevServices() {}

    void start(ConfigurableEnvironment environment, ApplicationSetup application) {
        DevServicesProperties settings = DevServicesProperties.of(environment);
        if (!settings.enabled()) {
            return;
        }
        startInParallel(missing(settings, application));
        Map<String, Object> properties = new HashMap<>();
        running.forEach(service -> properties.putAll(service.properties()));
        if (properties.containsKey("spring.data.redis.host") && application.sets("spring.data.redis.password")) {
            // A Redis without a password refuses a client that sends one.
            properties.put("spring.data.redis.password", "");
        }
        if (!properties.isEmpty()) {
            // First, to win over credentials that are meant for another server.
            environment.getPropertySources().addFirst(new MapPropertySource(PROPERTY_SOURCE, properties));
        }
    }

    void close() {
        for (Service service = running.poll(); service != null; service = running.poll()) {
            service.stop().run();
        }
    }

    private static List<Supplier<Service>> missing(DevServicesProperties settings, ApplicationSetup application) {
        List<Supplier<Service>> starters = new ArrayList<>();
        boolean containers = settings.testcontainers();
        if (!application.hasSql()) {
            Path binary = settings.mysqld();
            starters.add(
                    containers && binary == null ? container(() -> Containers.sql()) : () -> Processes.sql(binary));
        }
        if (!application.hasRedis()) {
            Path binary = settings.redisServer();
            starters.add(
                    containers && binary == null ? container(() -> Containers.redis()) : () -> Processes.redis(binary));
        }
        if (!application.hasMemcached()) {
            Path binary = settings.memcached();
            if (binary != null) {
                starters.add(() -> Processes.memcached(binary));
            } else if (containers) {
                starters.add(container(() -> Containers.memcached()));
            }
        }
        if (settings.hbase() && !application.hasHBase()) {
            starters.add(Processes::hbase);
        }
        return starters;
    }

    /** Takes a lambda: a method reference would load {@link Containers} before this check. */
    private static Supplier<Service> container(Supplier<Service> starter) {
        if (!ClassUtils.isPresent(
                "org.testcontainers.containers.GenericContainer", DevServices.class.getClassLoader())) {
            throw new StartException(
                    "tiered.devservices.testcontainers is true, but Testcontainers is not on the class path.",
                    "Add the dependency org.testcontainers:testcontainers, or remove the property.",
                    null);
        }
        return starter;
    }

    /** Waits for all even if one fails, so that {@link #close()} finds every server that did start. */
    private void startInParallel(List<Supplier<Service>> starters) {
        CompletableFuture<?>[] starts = starters.stream()
                .map(starter -> CompletableFuture.runAsync(
                        () -> startOne(starter), task -> new Thread(task, "tiered-devservices").start()))
                .toArray(CompletableFuture<?>[]::new);
        try {
            CompletableFuture.allOf(starts).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private void startOne(Supplier<Service> starter) {
        long began = System.nanoTime();
        Service service = starter.get();
        running.add(service);
        log.info("Started " + service.description() + " in " + (System.nanoTime() - began) / 1_000_000 + " ms");
    }
}
