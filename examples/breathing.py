"""From the projections of two breathing phases to a picture of the motion. Needs Matplotlib."""

import matplotlib.pyplot as plt
import numpy as np
import voxcl


def chest(breath: float) -> list[voxcl.Ellipsoid]:
    """A body, two lungs that grow downward by `breath` mm, and a tumour that goes with them."""
    lungs = [
        voxcl.Ellipsoid(-0.015, (x, 10 - breath / 2, 0), (30, 55 + breath / 2, 40))
        for x in (-42, 42)
    ]
    tumour = voxcl.Ellipsoid(0.015, (42, -10 - 0.7 * breath, 0), (11, 11, 11))
    return [voxcl.Ellipsoid(0.02, (0, 0, 0), (100, 95, 70)), *lungs, tumour]


geometry = voxcl.Geometry.circular(180, sid=1000, sdd=1500)
scans = [voxcl.project(chest(breath), geometry, size=128, pixel_size=3) for breath in (0, 10)]

# Both volumes and the field stay on the device. Only the plane that is drawn comes back.
fdk = voxcl.Fdk(geometry, size=96, spacing=2.25, window="hann")
exhaled, inhaled = (fdk(scan, on_device=True) for scan in scans)
field = voxcl.register(exhaled, inhaled).field
plane = voxcl.Grid.centered((96, 96, 1), 2.25)
picture = voxcl.resample(exhaled, like=plane, on_device=False)[0]
motion = voxcl.resample_field(field, plane, on_device=False)

tumour_shift = voxcl.displace_points(motion, [(42, -10, 0)])[0] - (42, -10, 0)
print(f"The tumour moves by {tumour_shift.round(1)} mm.")

steps = plane.origin[0] + 2.25 * np.arange(96)
arrows = motion[0, ::4, ::4]
plt.pcolormesh(steps, steps, picture, cmap="gray")
plt.quiver(
    steps[::4], steps[::4], arrows[..., 0], arrows[..., 1], color="orange", scale=1, units="xy"
)
plt.gca().set(aspect="equal", xlabel="x (mm)", ylabel="y (mm)")
plt.savefig("breathing.png")
