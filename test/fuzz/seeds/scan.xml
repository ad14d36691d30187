<?xml version="1.0"?>
<!DOCTYPE RTKGEOMETRY>
<RTKThreeDCircularGeometry version="3">
<SourceToIsocenterDistance>100</SourceToIsocenterDistance>
<SourceToDetectorDistance>150</SourceToDetectorDistance>
<RadiusCylindricalDetector>0</RadiusCylindricalDetector>
<Projection><GantryAngle>0</GantryAngle><Matrix>-150 0 0 0 0 -150 0 0 0 0 1 -100</Matrix></Projection>
<Projection><Angle>9e1</Angle><InPlaneAngle>1.5</InPlaneAngle><SourceOffsetX>2</SourceOffsetX></Projection>
</RTKThreeDCircularGeometry>
