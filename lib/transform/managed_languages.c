#include "transform/managed_languages.h"

#include "base/platform.h"
#include "model/managed.h"
#include "transform/short_name.h"

enum {
    RUNTIME = HPA_TAG_LIBRARY | HPA_TAG_RUNTIME_LIBRARY,
    LAUNCHER = RUNTIME | HPA_IS_RUNTIME /* it starts the program, a thread or a callback */
};

static hpa_library_role package(hpa_pool *pool, const char *name, size_t length)
{
    return (hpa_library_role){hpa_copy(pool, (hpa_text){name, length}), true};
}

/* ---- Python ---- */

static const char *in_python_package(const char *file)
{
    const char *rest = hpa_path_below(file, "site-packages");
    return rest ? rest : hpa_path_below(file, "dist-packages");
}

/* "json/encoder.py" for ".../lib/python3.12/json/encoder.py". NULL outside the standard library. */
static const char *in_standard_library(const char *file)
{
    hpa_text rest = hpa_text_of(file), before;
    if (hpa_take(&rest, "<frozen "))
        return rest.data;
    if (hpa_matches_any("*lib/python3*/*|*lib64/python3*/*", file)
        && hpa_take_field(&rest, hpa_find(rest, "lib/python3") ? "lib/python3" : "lib64/python3",
                          &before)
        && hpa_take_field(&rest, "/", &before))
        return rest.data;
    return hpa_path_below(file, "\\Lib");
}

static hpa_frame_flags refine_python(const hpa_frame *frame, hpa_names names, hpa_frame_flags flags)
{
    const char *file = frame->file, *packaged = in_python_package(file);
    if (packaged)
        return flags | (hpa_starts(hpa_text_of(packaged), "memray/") ? RUNTIME : HPA_TAG_DEPENDENCY)
               | (hpa_matches_any("memray/commands/*|memray/__main__.py", packaged) ? LAUNCHER : 0);
    const char *standard = in_standard_library(file);
    if (standard) {
        bool launches = hpa_same(names.bare, "_run_module_as_main")
                        || (hpa_same(standard, "threading.py")
                            && hpa_matches_any("*_bootstrap|*_bootstrap_inner", names.bare));
        return flags | (launches ? LAUNCHER : RUNTIME);
    }
    /* pip writes a script such as bin/pytest, which only calls into its package. */
    if (hpa_same(names.clean, "<module>") && hpa_matches_any("*/bin/*", file)
        && !strchr(hpa_base_name(file), '.'))
        return flags | HPA_TAG_DEPENDENCY;
    /* Methods that dataclasses and namedtuple generate have no file. Nor has `python -c`. */
    if (hpa_same(file, "<string>") && hpa_matches_any("__*__|*.__*__", names.bare))
        return flags | RUNTIME;
    return flags;
}

static hpa_library_role python_role(hpa_pool *pool, const hpa_frame *frame, hpa_names names)
{
    const char *path = in_python_package(frame->file);
    path = path ? path : in_standard_library(frame->file);
    if (!path)
        return (hpa_library_role){names.bare, false};
    /* The package that is being imported says more, if any of its code is running. */
    if (hpa_matches_any("importlib._bootstrap*|zipimport*", path))
        return (hpa_library_role){HPA_IMPORT_ROLE, false};
    return package(pool, path, strcspn(path, "/\\.>"));
}

const hpa_language_table hpa_python_table = {.refine = refine_python, .role = python_role};

/* ---- JavaScript ---- */

static hpa_frame_flags refine_javascript(const hpa_frame *frame, hpa_names names,
                                         hpa_frame_flags flags)
{
    const char *file = frame->file;
    if (hpa_same(frame->module, HPA_BUILT_IN_MODULE))
        return flags | RUNTIME;
    /* Nothing is known of an anonymous function whose script is gone, so nothing folds into it. */
    if (!file)
        return hpa_matches_any(HPA_ANONYMOUS "|" HPA_COLLECTED_SCRIPT, names.clean)
                   ? flags | HPA_TAG_DEPENDENCY
                   : flags;
    if (hpa_matches_any("node:*|internal/*.js", file)) {
        bool launches =
            hpa_matches_any("*internal/main/*", file)
            || hpa_matches_any("*executeUserEntryPoint|processTicksAndRejections|processTimers|"
                               "processImmediate",
                               names.bare);
        return flags | (launches ? LAUNCHER : RUNTIME);
    }
    return hpa_path_below(file, "node_modules") ? flags | HPA_TAG_DEPENDENCY : flags;
}

static hpa_library_role javascript_role(hpa_pool *pool, const hpa_frame *frame, hpa_names names)
{
    const char *path = hpa_path_below(frame->file, "node_modules");
    if (path) {
        size_t length = strcspn(path, "/\\");
        if (path[0] == '@' && path[length]) /* a scope, as in @babel/core */
            length += 1 + strcspn(path + length + 1, "/\\");
        return package(pool, path, length);
    }
    if (!frame->file)
        return (hpa_library_role){frame->module ? names.bare : NULL, false};
    hpa_text rest = hpa_text_of(frame->file);
    hpa_take(&rest, "node:");
    hpa_take(&rest, "internal/");
    if (hpa_starts(rest, "modules/") || hpa_starts(rest, "bootstrap/"))
        return (hpa_library_role){HPA_IMPORT_ROLE, false};
    return (hpa_library_role){
        hpa_format(pool, "node:%.*s", (int)strcspn(rest.data, "/."), rest.data), true};
}

const hpa_language_table hpa_javascript_table = {.refine = refine_javascript,
                                                 .role = javascript_role};

/* ---- Java ---- */

/* The name up to its signature. */
static hpa_text java_method(const char *clean)
{
    return (hpa_text){clean, strcspn(clean, "(")};
}

/* "Orders.audit" for "com.example.Orders.audit(I)V". */
static const char *shorten_java(hpa_pool *pool, const char *clean)
{
    hpa_text name = java_method(clean);
    const char *method = hpa_find_last(name, '.'),
               *class = method ? hpa_find_last(hpa_between(clean, method), '.') : NULL;
    return name.length ? hpa_copy(pool, class ? hpa_between(class + 1, hpa_end(name)) : name)
                       : clean;
}

static hpa_library_role java_role(hpa_pool *pool, const hpa_frame *frame, hpa_names names)
{
    (void)frame;
    const char *method = hpa_find_last(java_method(names.clean), '.');
    if (!method || strstr(names.clean, "$$Lambda"))
        return (hpa_library_role){0};
    return package(pool, names.clean,
                   HPA_MIN((size_t)(method - names.clean), strcspn(names.clean, "$")));
}

/* A name does not say which jar a class came from, so only well-known packages are dependencies. */
const hpa_language_table hpa_java_table = {
    .rules =
        (const hpa_rule[]){
            {HPA_ON_NAME, RUNTIME,
             "java.*|javax.*|jdk.*|sun.*|com.sun.*|kotlin.*|kotlinx.*|scala.*|*$$Lambda.*"},
            {HPA_ON_NAME, LAUNCHER, "java.lang.Thread.run|java.lang.Thread.run(*"},
            {HPA_ON_NAME, HPA_IS_CRATE_MAIN, "*.main|*.main(*"},
            {HPA_ON_NAME, HPA_TAG_DEPENDENCY,
             "jakarta.*|org.apache.*|org.springframework.*|org.hibernate.*|org.eclipse.jetty.*|"
             "org.slf4j.*|org.postgresql.*|ch.qos.logback.*|com.fasterxml.*|com.google.common.*|"
             "com.google.gson.*|com.google.protobuf.*|com.mysql.*|io.netty.*|io.grpc.*|okhttp3.*|"
             "okio.*|reactor.*"},
            {0}},
    .shorten = shorten_java,
    .role = java_role};
