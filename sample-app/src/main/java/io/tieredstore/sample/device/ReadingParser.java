package io.tieredstore.sample.device;

import io.tieredstore.sample.web.Fields;
import io.tieredstore.sample.web.Problem;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HashMap;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;

/** Picks the device, the time and the type from the top level of a line, and leaves the rest as it is. */
record ReadingParser(String deviceField, String timeField, String typeField) {
    // A line's length is bounded, and the repository judges its depth.
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .build();

    Reading parse(String line) {
        String body = line.endsWith("\r") ? line.substring(0, line.length() - 1) : line;
        var fields = new HashMap<String, String>();
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), body)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw Problem.badRequest("This is not a JSON object.", "Put one {...} on each line.");
            }
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                JsonToken value = parser.nextToken();
                if (value != JsonToken.VALUE_NULL
                        && (name.equals(deviceField) || name.equals(timeField) || name.equals(typeField))
                        && value.isScalarValue()) {
                    fields.put(name, parser.getString());
                }
                parser.skipChildren();
            }
        }
        return new Reading(
                Fields.required(deviceField, fields.get(deviceField)),
                time(timeField, Fields.required(timeField, fields.get(timeField))),
                fields.get(typeField),
                body);
    }

    static Instant time(String name, String text) {
        try {
            return text.matches("-?\\d{1,18}")
                    ? Instant.ofEpochMilli(Long.parseLong(text))
                    : OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeException e) {
            throw Problem.badRequest(
                    "'" + name + "' is not a time.",
                    "Give whole milliseconds since 1970, or ISO 8601 such as 2024-05-01T08:30:00Z.");
        }
    }
}
