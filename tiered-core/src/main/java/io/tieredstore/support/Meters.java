package io.tieredstore.support;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** The engine's metrics, kept until the application's registry exists, which may be later than its repositories. */
public final class Meters implements MeterBinder {

    /** The present value of one counter or gauge. */
    public record Reading(Tags tags, double value) {

        /** The tag's value, or an empty text. */
        public String tag(String key) {
            return tags.stream()
                    .filter(tag -> tag.getKey().equals(key))
                    .map(Tag::getValue)
                    .findFirst()
                    .orElse("");
        }
    }

    private record Source(String name, Tags tags, Supplier<Number> value) {}

    private final List<MeterBinder> meters = new ArrayList<>();
    private final List<MeterRegistry> registries = new ArrayList<>();
    private final List<Source> sources = new CopyOnWriteArrayList<>();

    public void counter(String name, String description, LongAdder count, String... tags) {
        sources.add(new Source(name, Tags.of(tags), count::sum));
        add(registry -> FunctionCounter.builder(name, count, LongAdder::doubleValue)
                .description(description)
                .tags(tags)
                .register(registry));
    }

    public void gauge(String name, String description, Supplier<Number> value, String... tags) {
        sources.add(new Source(name, Tags.of(tags), value));
        add(registry ->
                Gauge.builder(name, value).description(description).tags(tags).register(registry));
    }

    /** Takes times in nanoseconds. For calls that leave the process: recording costs about as much as a local hit. */
    public LongConsumer timer(String name, String description, String... tags) {
        var timers = new CopyOnWriteArrayList<Timer>();
        add(registry -> timers.add(
                Timer.builder(name).description(description).tags(tags).register(registry)));
        return nanos -> timers.forEach(timer -> timer.record(nanos, TimeUnit.NANOSECONDS));
    }

    /** The counters or gauges of this name, whether or not the application has a registry or filters them. */
    public List<Reading> read(String name) {
        return sources.stream()
                .filter(source -> source.name().equals(name))
                .map(source -> new Reading(source.tags(), source.value().get().doubleValue()))
                .toList();
    }

    private synchronized void add(MeterBinder meter) {
        meters.add(meter);
        registries.forEach(meter::bindTo);
    }

    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        registries.add(registry);

        meters.forEach(meter -> meter.bindTo(registry));
    }
}
