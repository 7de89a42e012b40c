package io.tieredstore.monitor;

import static java.util.stream.Collectors.joining;

import io.tieredstore.routing.TableName;
import io.tieredstore.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.util.StringUtils;

/** Reads the text of a statement or script, far enough to take its values out and to cut it at its semicolons. */
final class StatementText {

    private static final int MAX_READ = 1 << 16;
    private static final int MAX_SHOWN = 1000;
    // A text or comment that is cut short counts to the end. A name matches so that its digits and quotes do not.
    private static final Pattern TOKEN = Pattern.compile(
            "(?<name>`[^`]*+`|[A-Za-z_$][\\w$]*+)"
                    + "|(?<comment>/\\*.*?(?:\\*/|\\z)|(?:--\\s|#)[^\\n]*+)"
                    + "|'(?:[^'\\\\]|\\\\.?)*+(?:'|\\z)|\"(?:[^\"\\\\]|\\\\.?)*+(?:\"|\\z)|-?\\d[\\w.]*+|[?;]",
            Pattern.DOTALL);
    private static final Pattern CONSTANT = Pattern.compile("(?i)TRUE|FALSE");
    private static final Pattern LIST = Pattern.compile("\\(\\?(?: ?, ?\\?)*+(?:\\)|[ ,]*+\\z)");
    private static final Pattern LISTS = Pattern.compile("\\(…\\)(?: ?, ?\\(…\\))++");
    private static final Pattern PARTS = Pattern.compile(" ?; ?| UNION ALL ");

    private StatementText() {}

    /** The same for statements that differ only in their values, in how many they have, and in their shards and periods. */
    static String shape(String script) {
        String masked = TOKEN.matcher(script.substring(0, Math.min(script.length(), MAX_READ)))
                .replaceAll(token -> Matcher.quoteReplacement(mask(token)))
                .replaceAll("\\s+", " ")
                .strip();
        String shortened = LISTS.matcher(LIST.matcher(masked).replaceAll("(…)")).replaceAll("(…)");
        List<String> parts = new ArrayList<>(List.of(PARTS.split(shortened, -1)));
        if (script.length() > MAX_READ && parts.size() > 1) {
            parts.remove(parts.size() - 1);
        }
        return StringUtils.truncate(parts.stream().distinct().collect(joining("; ")), MAX_SHOWN);
    }

    private static String mask(MatchResult token) {
        String text = token.group();
        if (token.group(1) != null && !CONSTANT.matcher(text).matches()) {
            String name = text.replace("`", "");
            return TableName.parse(name).map(table -> table.family() + "_*").orElse(name);
        }
        return token.group(2) != null ? " " : text.equals(";") ? text : "?";
    }

    /** The script's statements, each with its values. One that would still have a semicolon in it is left out. */
    static List<Sql> split(Sql script) {
        String text = script + ";";
        var statements = new ArrayList<Sql>();
        int start = 0;
        int firstValue = 0;
        int nextValue = 0;
        for (Matcher token = TOKEN.matcher(text); token.find(); ) {
            if (token.group().equals("?")) {
                nextValue++;
            } else if (token.group().equals(";")) {
                String statement = text.substring(start, token.start()).strip();
                if (!statement.contains(";") && nextValue <= script.values().size()) {
                    statements.add(Sql.of(
                            statement,
                            script.values().subList(firstValue, nextValue).toArray()));
                }
                start = token.end();
                firstValue = nextValue;
            }
        }
        return statements;
    }
}
