package io.tieredstore.sample.demo;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Listens to the library's observations, and tells each client in {@code Server-Timing} which tiers served its request. */
@Component
class ServedReads implements ObservationHandler<Observation.Context> {

    record Served<T>(T value, String tier) {}

    private record Started(long nanos) {}

    private static final String HEADER = "Server-Timing";

    /** The server refuses to send headers beyond 8 KB. */
    private static final int MAX_ENTRIES = 30;

    private static final ThreadLocal<List<String>> WATCHED = new ThreadLocal<>();

    /** Makes one repository call, and gives its tier to the caller instead of the client. */
    <T> Served<T> watch(Supplier<T> call) {
        var tiers = new ArrayList<String>();
        WATCHED.set(tiers);
        try {
            T value = call.get();
            Assert.state(!tiers.isEmpty(), "The read was not observed. Set tiered.observations.enabled=true.");
            return new Served<>(value, tiers.get(0));
        } finally {
            WATCHED.remove();
        }
    }

    @Override
    public boolean supportsContext(Observation.Context context) {
        return "tiered.repository".equals(context.getName());
    }

    @Override
    public void onStart(Observation.Context context) {
        context.put(Started.class, new Started(System.nanoTime()));
    }

    @Override
    public void onStop(Observation.Context context) {
        double millis =
                (System.nanoTime() - context.<Started>getRequired(Started.class).nanos()) / 1e6;
        String tier = valueOf(context, "tier");
        if (tier.equals(KeyValue.NONE_VALUE)) {
            return;
        }
        if (WATCHED.get() != null) {
            WATCHED.get().add(tier);
        } else if (RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes exchange) {
            HttpServletResponse response = exchange.getResponse();
            if (response != null && response.getHeaders(HEADER).size() < MAX_ENTRIES) {
                response.addHeader(
                        HEADER,
                        String.format(
                                Locale.ROOT,
                                "%s;desc=\"%s.%s\";dur=%.3f",
                                tier,
                                valueOf(context, "entity"),
                                valueOf(context, "method"),
                                millis));
            }
        }
    }

    private static String valueOf(Observation.Context context, String key) {
        KeyValue found = context.getLowCardinalityKeyValue(key);
        return found == null ? KeyValue.NONE_VALUE : found.getValue();
    }
}
