package io.tieredstore.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.core.script.DigestUtils;

/** A Lua script, and the digest that Redis knows it by. */
public record Script(String text, String digest) {

    /** Reads a resource in the package of its owner. */
    public static Script of(Class<?> owner, String resource) {
        try {
            String text = new ClassPathResource(resource, owner).getContentAsString(UTF_8);
            return new Script(text, DigestUtils.sha1DigestAsHex(text));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static byte[] argument(Object value) {
        return value.toString().getBytes(UTF_8);
    }
}
