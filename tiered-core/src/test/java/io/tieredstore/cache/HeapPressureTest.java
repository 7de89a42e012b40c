package io.tieredstore.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeapPressureTest {

    @ParameterizedTest
    @ValueSource(strings = {"-XX:+UseG1GC", "-XX:+UseSerialGC"})
    void share_fallsWhileTheHeapIsFull_andComesBack(String collector) throws IOException {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx96m",
                        collector,
                        "-cp",
                        System.getProperty("java.class.path"),
                        FillsItsHeap.class.getName())
                .start();

        assertThat(child.inputReader().lines()).containsExactly("1.0", "0.5", "0.5", "1.0");
    }

    static final class FillsItsHeap {
        public static void main(String[] args) {
            var pressure = new HeapPressure();
            System.gc();
            System.out.println(pressure.share());
            var kept = new ArrayList<byte[]>();
            while (kept.size() < 84 * 64) {
                kept.add(new byte[16_000]);
            }
            System.gc();
            System.out.println(pressure.share());
            System.out.println(pressure.share());
            kept.clear();
            System.gc();
            IntStream.range(0, 3).forEach(i -> pressure.share());
            System.out.println(pressure.share());
        }
    }
}
