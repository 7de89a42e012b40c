package io.tieredstore.benchmarks.ycsb;

import static java.util.Objects.requireNonNull;

import java.io.OutputStream;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.util.ReflectionUtils;
import site.ycsb.Client;
import site.ycsb.measurements.Measurements;
import site.ycsb.measurements.exporter.MeasurementsExporter;

/** Runs YCSB's client in this JVM, so that its rounds are warm and interleaved like any others, and takes its report. */
public final class Report implements MeasurementsExporter {

    /** Leaves the client just before it would end the JVM. */
    private static final class Finished extends RuntimeException {
        private static final long serialVersionUID = 1;
        final transient Map<String, Double> figures;

        Finished(Map<String, Double> figures) {
            this.figures = figures;
        }
    }

    private final Map<String, Double> figures = new HashMap<>();

    public Report(OutputStream unused) {}

    /** The figures by names such as {@code READ Operations}. */
    static Map<String, Double> ofRun(List<String> properties) {
        // The client expects to run once, and would add to the measurements of the run before.
        Field measurements = requireNonNull(ReflectionUtils.findField(Measurements.class, "singleton"));
        ReflectionUtils.makeAccessible(measurements);
        ReflectionUtils.setField(measurements, null, null);
        var arguments = new ArrayList<>(
                List.of("-t", "-db", Binding.class.getName(), "-p", "exporter=" + Report.class.getName()));
        properties.forEach(property -> arguments.addAll(List.of("-p", property)));
        try {
            Client.main(arguments.toArray(String[]::new));
            throw new IllegalStateException("YCSB gave no report");
        } catch (Finished finished) {
            return finished.figures;
        }
    }

    @Override
    public void write(String metric, String measurement, int value) {
        write(metric, measurement, (double) value);
    }

    @Override
    public void write(String metric, String measurement, long value) {
        write(metric, measurement, (double) value);
    }

    @Override
    public void write(String metric, String measurement, double value) {
        figures.put(metric + " " + measurement, value);
    }

    @Override
    public void close() {
        throw new Finished(figures);
    }
}
