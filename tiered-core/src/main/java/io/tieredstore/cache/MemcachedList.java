package io.tieredstore.cache;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Definitions;
import io.tieredstore.support.TieredConfigurationException;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/**
 * The fleet's memcached servers, as the catalog has them.
 *
 * @param configured what {@code tiered.memcached.servers} said when it last changed the list
 */
record MemcachedList(int format, List<String> servers, List<String> configured) {

    private static final String SETTING = "memcached:servers";
    private static final int FORMAT = 1;
    private static final int MAX_SERVERS = 256;
    private static final Pattern ADDRESS = Pattern.compile("([a-z0-9._-]{1,253}|\\[[0-9a-f:.]{2,45}]):([1-9]\\d{0,4})");
    private static final MemcachedList NONE = new MemcachedList(FORMAT, List.of(), List.of());

    static List<String> read(Catalog catalog) {
        return catalog.settings().get(SETTING).isEmpty() ? List.of() : change(catalog, list -> list);
    }

    /** The property replaces the list only when its own value has changed, so a restart keeps a change made at run time. */
    static List<String> configure(Catalog catalog, List<String> property) {
        List<String> servers = normalized(
                property,
                problem -> new TieredConfigurationException(
                        "tiered.memcached.servers " + problem + ".", "List up to 256 servers as host:port."));
        return servers.isEmpty()
                ? read(catalog)
                : change(
                        catalog,
                        list -> list.configured.equals(servers) ? list : new MemcachedList(FORMAT, servers, servers));
    }

    static List<String> replace(Catalog catalog, List<String> given) {
        List<String> servers = normalized(
                given,
                problem -> new InvalidDataAccessApiUsageException(
                        "The list of memcached servers " + problem + ". List up to 256 servers as host:port."));
        return change(catalog, list -> new MemcachedList(FORMAT, servers, list.configured));
    }

    private static List<String> change(Catalog catalog, UnaryOperator<MemcachedList> edit) {
        return Definitions.define(
                        catalog, SETTING, MemcachedList.class, FORMAT, stored -> edit.apply(stored.orElse(NONE)))
                .servers;
    }

    private static List<String> normalized(List<String> given, Function<String, RuntimeException> refusal) {
        if (given.size() > MAX_SERVERS) {
            throw refusal.apply("has " + given.size() + " entries");
        }
        var servers = new TreeSet<String>();
        for (int i = 0; i < given.size(); i++) {
            Matcher address =
                    ADDRESS.matcher(String.valueOf(given.get(i)).strip().toLowerCase(Locale.ROOT));
            if (!address.matches() || Integer.parseInt(address.group(2)) > 65_535) {
                // Not quoted, since it may be a URL with a password.
                throw refusal.apply("has no address as its entry " + (i + 1));
            }
            servers.add(address.group());
        }
        return List.copyOf(servers);
    }
}
