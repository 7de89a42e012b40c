package io.tieredstore.model;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;

/** Checks that a text is one JSON value, without building it. */
final class JsonTexts {
    private static final int MAX_DEPTH = 200;

    // Depth is the only limit: nothing is converted, so long numbers and names cost nothing.
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            // A table of names would be shared by all senders, and filled by any one of them.
            .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .build();

    private JsonTexts() {}

    static String check(String text) {
        Texts.check(text, Integer.MAX_VALUE);
        String value = text.startsWith("\uFEFF") ? text.substring(1) : text;
        try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), value)) {
            if (parser.nextToken() == null) {
                throw new IllegalArgumentException("it is empty, which is not JSON. Give one value, or null");
            }
            parser.skipChildren();
            if (parser.nextToken() != null) {
                throw invalid(parser.currentTokenLocation(), "a second value follows the first");
            }
            return text;
        } catch (StreamConstraintsException e) {
            throw new IllegalArgumentException("its JSON is nested more than " + MAX_DEPTH + " deep. Flatten it", e);
        } catch (JacksonException e) {
            throw invalid(e.getLocation(), e.getOriginalMessage());
        }
    }

    private static IllegalArgumentException invalid(@Nullable TokenStreamLocation where, String cause) {
        String at = where == null ? "" : " at line " + where.getLineNr() + ", column " + where.getColumnNr();
        return new IllegalArgumentException("it is not valid JSON" + at + ": " + cause + ". Correct it");
    }
}
