package io.tieredstore.manual;

import static java.util.stream.Collectors.joining;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.HtmlBlock;

/**
 * One block of Java as a source file, on the same lines as in its page.
 *
 * <p>A block that names its package is taken as it is. Any other becomes a class that extends that of the block before, so
 * it sees the page's earlier declarations and may replace them.
 */
final class Example extends SimpleJavaFileObject {
    private static final Pattern GIVEN = Pattern.compile("<!--\\s*given:(.*?)-->", Pattern.DOTALL);
    private static final Pattern IMPORT = Pattern.compile("\\bimport [\\w.* ]+;");
    private static final Pattern BEFORE_PARAGRAPH = Pattern.compile("(?<=\\n\\n)(?=\\S)");
    private static final String USUAL_IMPORTS = """
            java.math java.nio.file java.time java.util java.util.stream
            io.tieredstore.annotation io.tieredstore.listener io.tieredstore.ops io.tieredstore.repository
            org.junit.jupiter.api org.springframework.beans.factory.annotation org.springframework.context.annotation
            org.springframework.data.annotation org.springframework.data.domain org.springframework.transaction.annotation
            """.transform(packages -> Arrays.stream(packages.split("\\s+"))
                    .map(name -> "import " + name + ".*;")
                    .collect(joining()))
            + "import org.springframework.stereotype.Component; import org.springframework.stereotype.Service;"
            + "import static org.assertj.core.api.Assertions.*;";

    private final String source;

    private Example(String source) {
        super(URI.create("example:///" + UUID.randomUUID() + ".java"), Kind.SOURCE);
        this.source = source;
    }

    static List<Example> in(Page page) {
        var examples = new ArrayList<Example>();
        String parent = Given.class.getName();
        for (FencedCodeBlock block : page.nodes(FencedCodeBlock.class)
                .filter(block -> "java".equals(block.getInfo()))
                .toList()) {
            int line = block.getSourceSpans().get(0).getLineIndex() + 1;
            String code = block.getLiteral();
            if (code.startsWith("package ")) {
                examples.add(new Example("\n".repeat(line) + code));
                continue;
            }
            String given = given(block);
            String imports = IMPORT.matcher(given + code)
                    .results()
                    .map(MatchResult::group)
                    .collect(joining());
            examples.add(new Example(USUAL_IMPORTS + imports + "class Line" + line + " extends " + parent + " {"
                    + IMPORT.matcher(given).replaceAll("") + "\n".repeat(line)
                    + members(IMPORT.matcher(code).replaceAll("")) + "}"));
            parent = "Line" + line;
        }
        return examples;
    }

    private static String given(FencedCodeBlock block) {
        Matcher comment = GIVEN.matcher(block.getPrevious() instanceof HtmlBlock html ? html.getLiteral() : "");
        return comment.find() ? comment.group(1).replace('\n', ' ') : "";
    }

    /** Leading paragraphs that parse as members stay so, and the rest is a method's body. */
    private static String members(String code) {
        String[] paragraphs = BEFORE_PARAGRAPH.split(code);
        for (int count = paragraphs.length; ; count--) {
            String members = String.join("", Arrays.copyOf(paragraphs, count));
            if (count == 0 || parsesAsMembers(members)) {
                return members + "private void statements() throws Exception {" + code.substring(members.length())
                        + "}";
            }
        }
    }

    private static boolean parsesAsMembers(String code) {
        var errors = new DiagnosticCollector<JavaFileObject>();
        var task = (JavacTask) ToolProvider.getSystemJavaCompiler()
                .getTask(null, null, errors, null, null, List.of(new Example("class Members {" + code + "}")));
        try {
            task.parse();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return errors.getDiagnostics().isEmpty();
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return source;
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
        return !simpleName.endsWith("-info");
    }
}
