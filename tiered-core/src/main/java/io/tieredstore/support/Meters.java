package io.tieredstore.support;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;

/** The engine's metrics, kept until the application's registry exists, which may be later than its repositories. */
public final class Meters implements MeterBinder {

    private final List<MeterBinder> meters = new ArrayList<>();
    private final List<MeterRegistry> registries = new ArrayList<>();

    public void counter(String name, String description, LongAdder count, String... tags) {
        add(registry -> FunctionCounter.builder(name, count, LongAdder::doubleValue)
                .description(description)
                .tags(tags)
                .register(registry));
    }

    public void gauge(String name, String description, Supplier<Number> value, String... tags) {
        add(registry ->
                Gauge.builder(name, value).description(description).tags(tags).register(registry));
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
