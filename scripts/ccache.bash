# For the scripts that build: `launchers` makes CMake use ccache if it is there. CCACHE_DISABLE=1 gives a
# cold build. With paths relative to the checkout, another one finds this one's results.
ccache=$(command -v ccache || true)
# shellcheck disable=SC2034
launchers=("-DCMAKE_C_COMPILER_LAUNCHER=$ccache" "-DCMAKE_CXX_COMPILER_LAUNCHER=$ccache")
export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$PWD} CCACHE_NOHASHDIR=1
