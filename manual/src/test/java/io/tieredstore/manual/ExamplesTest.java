package io.tieredstore.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ExamplesTest {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static final StandardJavaFileManager FILES = JAVAC.getStandardFileManager(null, null, null);

    @TempDir
    Path classes;

    @AfterAll
    static void closeJars() throws IOException {
        FILES.close();
    }

    @ParameterizedTest
    @MethodSource("io.tieredstore.manual.Page#all")
    void examples_compile(Page page) {
        assertThat(errors(page)).isEmpty();
    }

    @Test
    void mistake_isReportedWithItsLine() {
        Page page = Page.of(Page.ROOT.resolve("x.md"), """
                <!-- given: long id; -->
                ```java
                public record Note(String text) {}

                posts.findById(id);
                ```
                ```java
                posts.save(new Note("not a post"));
                ```
                """);

        assertThat(errors(page)).singleElement().asString().startsWith("x.md:8: ");
    }

    private List<String> errors(Page page) {
        var examples = new ArrayList<>(Example.in(page));
        Page readme = Page.read(Page.ROOT.resolve("README.md"));
        if (!examples.isEmpty() && !page.file().equals(readme.file())) {
            examples.addAll(Example.in(readme));
        }
        var found = new DiagnosticCollector<JavaFileObject>();
        if (!examples.isEmpty()) {
            JAVAC.getTask(null, FILES, found, List.of("-proc:none", "-d", classes.toString()), null, examples)
                    .call();
        }
        return found.getDiagnostics().stream()
                .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
                .map(error -> page + ":" + error.getLineNumber() + ": " + error.getMessage(Locale.ROOT))
                .toList();
    }
}
