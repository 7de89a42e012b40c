package io.tieredstore.model;

import io.tieredstore.support.TieredConfigurationException;
import java.util.Locale;
import java.util.regex.Pattern;

/** The names of tables and columns. They are written into SQL, so only plain ones pass. */
public final class Names {

    private static final Pattern WORD_START =
            Pattern.compile("(?<=[\\p{Ll}\\p{N}])(?=\\p{Lu})|(?<=\\p{Lu})(?=\\p{Lu}\\p{Ll})");
    private static final Pattern COLUMN = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]{0,63}");

    // 50 characters leave room for shard and period. A name that ended in digits would read as a shard.
    private static final Pattern TABLE = Pattern.compile("(?!tiered_)(?!.*_\\d{4,}$)[a-z][a-z0-9_]{0,49}");

    private static final Pattern ADOPTED = Pattern.compile("(?!_?tiered_)\\w{1,64}");
    private static final Pattern STORED = Pattern.compile("[a-z][a-z0-9_]{0,49}");

    private Names() {}

    public static String snakeCase(String camelCase) {
        return WORD_START.matcher(camelCase).replaceAll("_").toLowerCase(Locale.ROOT);
    }

    public static String table(String name, String where, String annotation) {
        if (!TABLE.matcher(name).matches()) {
            throw new TieredConfigurationException(
                    where + " would have tables named '" + name + "'.",
                    "Set " + annotation + "(name = ...) to at most 50 of a-z, 0-9 and _, starting with a letter,"
                            + " not starting with tiered_ and not ending in _ and four digits.");
        }
        return name;
    }

    /** The name of what is stored in Redis: the given one, or else the class's. */
    public static String stored(String given, Class<?> type, String annotation) {
        String name = given.isEmpty() ? snakeCase(type.getSimpleName()) : given;
        if (!STORED.matcher(name).matches()) {
            throw new TieredConfigurationException(
                    type.getSimpleName() + " would be stored under the name '" + name + "'.",
                    "Set " + annotation + "(name = ...) to at most 50 of a-z, 0-9 and _, starting with a letter.");
        }
        return name;
    }

    static String adopted(String table, String where) {
        if (!ADOPTED.matcher(table).matches()) {
            throw new TieredConfigurationException(
                    where + " cannot adopt a table named '" + table + "'.",
                    "Name one of the application's tables, in A-Z, a-z, 0-9 and _ and without its schema.");
        }
        return table;
    }

    static String column(String name, String where) {
        if (!COLUMN.matcher(name).matches()) {
            throw new TieredConfigurationException(
                    where + " would have a column named '" + name + "'.",
                    "Set @Column(name = ...) to at most 64 letters, digits and underscores.");
        }
        return name;
    }
}
