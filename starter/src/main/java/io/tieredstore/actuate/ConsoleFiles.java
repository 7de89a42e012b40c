package io.tieredstore.actuate;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.util.MimeType;
import org.springframework.util.StringUtils;

/** The console's page, scripts and styles, as they are in the jar. */
final class ConsoleFiles {

    static final String PAGE = "console";

    private static final Pattern NAME = Pattern.compile("[a-z]{1,20}\\.(js|css|svg)");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private ConsoleFiles() {}

    static Optional<WebEndpointResponse<byte[]>> find(String path) {
        if (!path.equals(PAGE) && !NAME.matcher(path).matches()) {
            return Optional.empty();
        }
        String name = path.equals(PAGE) ? "console.html" : path;
        try (InputStream file = ConsoleFiles.class.getResourceAsStream("console/" + name)) {
            MimeType type = MimeType.valueOf(TYPES.get(StringUtils.getFilenameExtension(name)) + ";charset=UTF-8");
            return file == null ? Optional.empty() : Optional.of(new WebEndpointResponse<>(file.readAllBytes(), type));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
