# Run with -P: joins the JavaScript modules FILES into the one plain script OUTPUT, since a page
# opened from a file may not load modules. They share one scope, in which a name that two of them
# declare is a syntax error. Only main.js, which goes last, may call another module as it loads.
set(main ${FILES})
list(FILTER main INCLUDE REGEX "/main\\.js$")
list(REMOVE_ITEM FILES ${main})
set(script "")
foreach(path IN LISTS FILES main)
    file(READ "${path}" module)
    string(APPEND script "\n${module}")
endforeach()
string(REGEX REPLACE "\nimport {[^}]*} from \"[^\"]*\";" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")
file(WRITE "${OUTPUT}" "\"use strict\";\n{${script}}\n")
