name: colcon test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  colcon:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {distro: humble, pip: 'onnxruntime!=1.21.*,!=1.22.*,!=1.23.*,!=1.24.* numpy<1.22'}
          - {distro: jazzy, pip: 'numba onnxruntime!=1.21.*,!=1.22.*,!=1.23.*,!=1.24.* numpy<2 coverage>=7.6'}
          - {distro: kilted, pip: 'numba onnxruntime!=1.21.*,!=1.22.*,!=1.23.*,!=1.24.* numpy<2 coverage>=7.6'}
          - {distro: lyrical, pip: 'numba onnxruntime!=1.21.*,!=1.22.*,!=1.23.*,!=1.24.*'}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    container:
      image: ros:${{ matrix.distro }}-ros-base
      options: --shm-size=1g
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/saliency_ros
      - name: Install the dependencies
        run: |
          apt-get update
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths src --ignore-src -y --skip-keys python3-onnxruntime-pip
      - name: Install what comes from pip, beside the system's NumPy
        env:
          PIP_BREAK_SYSTEM_PACKAGES: 1
          PACKAGES: ${{ matrix.pip }}
        run: |
          apt-get install -y python3-pip
          xargs pip install --user <<<"$PACKAGES"
      - name: Build and test
        run: |
          # shellcheck disable=SC1090
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          colcon build
          source install/setup.bash
          # The nodes must start with what the manual installs. The other tests also read bags.
          python3 -m pytest src/saliency_ros/test/nodes/test_installed_nodes.py
          PIP_BREAK_SYSTEM_PACKAGES=1 pip install --user av mcap pillow-heif rosbags tqdm zstandard \
            "numpy==$(python3 -c 'import numpy; print(numpy.__version__)')"
          colcon test --return-code-on-test-failure --event-handlers console_direct+
