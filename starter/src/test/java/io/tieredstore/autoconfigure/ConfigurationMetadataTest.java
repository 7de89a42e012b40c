package io.tieredstore.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.model.Names;
import java.io.IOException;
import java.lang.reflect.Parameter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.ResolvableType;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The properties' classes, the metadata that the build writes for IDEs, and the manual say the same. */
class ConfigurationMetadataTest {
    private static final Pattern ROW =
            Pattern.compile("^\\| `([^`]+)` \\| *(?:`([^`]+)`|[^|]*?) *\\|", Pattern.MULTILINE);

    /** The default of each property, or an empty text. A map's key is a star. */
    private final Map<String, String> declared = new TreeMap<>();

    ConfigurationMetadataTest() {
        Stream.of(TieredAutoConfiguration.class
                        .getAnnotation(EnableConfigurationProperties.class)
                        .value())
                .forEach(type -> collect("tiered", ResolvableType.forClass(type), ""));
    }

    private void collect(String name, ResolvableType type, String defaultValue) {
        if (type.toClass() == Map.class) {
            collect(name + ".*", type.getGeneric(1), "");
        } else if (type.toClass().isRecord()) {
            for (Parameter parameter :
                    type.toClass().getDeclaredConstructors()[0].getParameters()) {
                DefaultValue given = parameter.getAnnotation(DefaultValue.class);
                collect(
                        name + "." + Names.snakeCase(parameter.getName()).replace('_', '-'),
                        ResolvableType.forType(parameter.getParameterizedType()),
                        given == null ? "" : String.join(",", given.value()));
            }
        } else {
            declared.put(name, defaultValue);
        }
    }

    @Test
    void manual_listsEveryPropertyWithItsDefault() throws IOException {
        var listed = new TreeMap<String, String>();
        ROW.matcher(Files.readString(Path.of("../docs/configuration.md")))
                .results()
                .forEach(row -> listed.put(
                        "tiered." + row.group(1).replaceAll("<\\w+>", "*"), Objects.toString(row.group(2), "")));

        assertThat(listed).containsExactlyInAnyOrderEntriesOf(declared);
    }

    @Test
    void metadata_describesEveryPropertyWithItsDefault() throws IOException {
        var described = new TreeMap<String, String>();
        for (Resource file : new PathMatchingResourcePatternResolver()
                .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
            for (JsonNode property :
                    JsonMapper.shared().readTree(file.getContentAsByteArray()).path("properties")) {
                if (property.path("sourceType")
                        .asString("")
                        .startsWith(getClass().getPackageName())) {
                    assertThat(property.path("description").asString(""))
                            .as(property.toString())
                            .endsWith(".");
                    described.put(
                            property.get("name").asString(),
                            property.path("defaultValue").asString(""));
                }
            }
        }
        // Metadata ends at a map. IDEs go on from the type of its values.
        var expected = new TreeMap<String, String>();
        declared.forEach(
                (name, value) -> expected.put(name.replaceFirst("\\.\\*.*", ""), name.contains("*") ? "" : value));

        assertThat(described).containsExactlyInAnyOrderEntriesOf(expected);
    }
}
