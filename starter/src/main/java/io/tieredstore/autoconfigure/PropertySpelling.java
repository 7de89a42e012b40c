package io.tieredstore.autoconfigure;

import io.tieredstore.model.Names;
import io.tieredstore.support.TieredConfigurationException;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;

/** Refuses a {@code tiered.*} property that means nothing. Boot's own check would print its value, even a password. */
final class PropertySpelling {

    private static final ConfigurationPropertyName PREFIX = ConfigurationPropertyName.of("tiered");

    // That module checks its own.
    private static final ConfigurationPropertyName DEVSERVICES = ConfigurationPropertyName.of("tiered.devservices");

    private static final List<RecordComponent> TOP_LEVEL = Stream.of(
                    TieredProperties.class, MonitoringProperties.class, OperationProperties.class)
            .flatMap(type -> Stream.of(type.getRecordComponents()))
            .toList();

    private PropertySpelling() {}

    static void check(Environment environment) {
        for (var source : ConfigurationPropertySources.get(environment)) {
            // Environment variables have several spellings, and other programs may use the prefix.
            if (source instanceof IterableConfigurationPropertySource names
                    && !(source.getUnderlyingSource()
                            instanceof org.springframework.core.env.SystemEnvironmentPropertySource)) {
                names.stream()
                        .filter(name -> PREFIX.isAncestorOf(name) && !DEVSERVICES.isAncestorOf(name))
                        .forEach(name -> check(
                                name, hasValue(source, name), 1, ResolvableType.forClass(TieredProperties.class)));
            }
        }
    }

    // YAML gives a group with nothing under it an empty value.
    private static boolean hasValue(ConfigurationPropertySource source, ConfigurationPropertyName name) {
        var property = source.getConfigurationProperty(name);
        return property != null && !property.getValue().toString().isEmpty();
    }

    private static void check(ConfigurationPropertyName name, boolean hasValue, int element, ResolvableType type) {
        Class<?> raw = type.toClass();
        if (element == name.getNumberOfElements()) {
            if (hasValue && (raw.isRecord() || raw == Map.class)) {
                throw raw.isRecord()
                        ? unknown(name, element, List.of(raw.getRecordComponents()))
                        : new TieredConfigurationException(
                                "There is no property " + name + ".", "Follow it with a name and a setting.");
            }
            return;
        }
        if (raw == Map.class && type.getGeneric(1).toClass() == String.class) {
            return; // The rest is one key, which may have dots.
        }
        if (raw == Map.class) {
            check(name, hasValue, element + 1, type.getGeneric(1));
        } else if (raw == List.class && name.isNumericIndex(element)) {
            check(name, hasValue, element + 1, type.getGeneric(0));
        } else {
            List<RecordComponent> known = raw == TieredProperties.class
                    ? TOP_LEVEL
                    : raw.isRecord() ? List.of(raw.getRecordComponents()) : List.of();
            String given = name.getElement(element, ConfigurationPropertyName.Form.UNIFORM);
            RecordComponent component = known.stream()
                    .filter(candidate -> candidate.getName().equalsIgnoreCase(given))
                    .findFirst()
                    .orElseThrow(() -> unknown(name, element, known));
            check(name, hasValue, element + 1, ResolvableType.forType(component.getGenericType()));
        }
    }

    private static TieredConfigurationException unknown(
            ConfigurationPropertyName name, int element, List<RecordComponent> known) {
        List<String> choices = known.stream()
                .map(c -> Names.snakeCase(c.getName()).replace('_', '-'))
                .toList();
        return new TieredConfigurationException(
                "There is no property " + name + ".",
                choices.isEmpty()
                        ? name.chop(element) + " takes a plain value."
                        : "Under " + name.chop(element) + " there are " + String.join(", ", choices) + ".");
    }
}
