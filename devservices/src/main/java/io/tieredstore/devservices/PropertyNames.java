package io.tieredstore.devservices;

import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;

/** Tells which properties are set without reading them, as reading a dynamic one may start or need a container. */
record PropertyNames(Iterable<ConfigurationPropertySource> sources) {

    static PropertyNames of(Environment environment) {
        return new PropertyNames(ConfigurationPropertySources.get(environment));
    }

    /** Whether any of these properties is set, or one below them. */
    boolean anySet(String... names) {
        for (String name : names) {
            if (!under(name).isEmpty() || anySourceHolds(name)) {
                return true;
            }
        }
        return false;
    }

    /** The names at and below the prefix. */
    List<ConfigurationPropertyName> under(String prefix) {
        ConfigurationPropertyName root = ConfigurationPropertyName.of(prefix);
        List<ConfigurationPropertyName> found = new ArrayList<>();
        for (ConfigurationPropertySource source : sources) {
            if (source instanceof IterableConfigurationPropertySource listed) {
                listed.stream()
                        .filter(name -> root.equals(name) || root.isAncestorOf(name))
                        .forEach(found::add);
            }
        }
        return found;
    }

    /** Whether a listed name sets the property. A variable that has "_" in place of "-" is listed with a dot there. */
    boolean spells(ConfigurationPropertyName listed, String property) {
        return listed.equals(ConfigurationPropertyName.of(property))
                || (listed.equals(ConfigurationPropertyName.of(property.replace('-', '.')))
                        && anySourceHolds(property));
    }

    /** Finds what listing misses: such variables, and sources that cannot be listed. */
    private boolean anySourceHolds(String name) {
        for (ConfigurationPropertySource source : sources) {
            if (source.getConfigurationProperty(ConfigurationPropertyName.of(name)) != null) {
                return true;
            }
        }
        return false;
    }
}
