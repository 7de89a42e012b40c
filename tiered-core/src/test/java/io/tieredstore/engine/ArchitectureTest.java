package io.tieredstore.engine;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

    /** A package may use those in earlier layers, and no others. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("support"),
            List.of("model", "id"),
            List.of("routing"),
            List.of("sql", "redis"),
            List.of("catalog"),
            List.of("cache", "hbase", "binlog"),
            List.of("index", "counter", "membership", "stream"),
            List.of("entity"),
            List.of("databus"),
            List.of("listener"),
            List.of("flow", "monitor"),
            List.of("ops"),
            List.of("engine"));

    private static final JavaClasses CORE = new ClassFileImporter()
            .importUrl(Engine.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void packages_useOnlyEarlierLayers() {
        for (int layer = 0; layer < LAYERS.size(); layer++) {
            for (String name : LAYERS.get(layer)) {
                noClasses()
                        .that()
                        .resideInAnyPackage(patterns(Stream.of(name)))
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(patterns(fromLayer(layer).filter(other -> !other.equals(name))))
                        .allowEmptyShould(true)
                        .check(CORE);
            }
        }
    }

    @Test
    void everyClass_isInALayer() {
        classes().should().resideInAnyPackage(patterns(fromLayer(0))).check(CORE);
    }

    @Test
    void core_knowsNothingOfSpringBootOrRepositories() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework.boot..", "org.springframework.data.repository..")
                .check(CORE);
    }

    private static Stream<String> fromLayer(int first) {
        return LAYERS.stream().skip(first).flatMap(List::stream);
    }

    private static String[] patterns(Stream<String> names) {
        return names.map(name -> "io.tieredstore." + name + "..").toArray(String[]::new);
    }
}
